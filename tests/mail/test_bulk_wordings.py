"""What goes to `bulk_folder` and what does not, in wording that differs between services."""

from email.message import EmailMessage

import pytest

from mailsorter.learning.examining import examine
from mailsorter.learning.odds import Odds
from mailsorter.mail.mailbox import Role
from mailsorter.policy.background import Background
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.rules import decide
from mailsorter.policy.settling import Destination, Settlement
from tests.mail import wordings

UNSUBSCRIBE = {"List-Unsubscribe": "<https://plume.example/leave>"}
SETTLED = Background(settled=Settlement(Destination(Role.BULK), by_machine=True))
FOOTER = (
    "Plume Ltd, 12 Canal Street, Leeds. Help Centre. Terms. Privacy. All rights reserved. " * 10
)
# The tests for urgent mail lean towards the inbox, and this is the price.
FALSE_ALARMS = {
    "You're invited: our winter sale preview",
    "Your October statement",
}


def links(count, query=""):
    return "".join(f'<a href="https://s{n}.example/{query}"><img alt=""></a>' for n in range(count))


def plain(text):
    return text, "plain"


def designed(text):
    """With a padded preview line, a menu and a long footer."""
    preview = f'<div style="display:none">Plume{"&zwnj;&nbsp;" * 150}</div>'
    menu = "<td>View in browser</td><td>Shop</td><td>My account</td><td>Help</td>"
    rows = f"<tr>{menu}</tr><tr><td><p>{text}</p></td></tr><tr><td>{FOOTER}Unsubscribe</td></tr>"
    return f"<body>{preview}<table>{rows}</table>{links(9, '?utm_source=mail')}</body>", "html"


def folder_of(sender, subject, body, headers=None, background=Background()):  # noqa: B008
    message = EmailMessage()
    for name, value in {"From": sender, "Subject": subject, **(headers or {})}.items():
        message[name] = value
    message.set_content(body[0], subtype=body[1])
    ((fields, _, traits),) = examine([message.as_bytes()])
    odds = Odds(0, spam_ready=False)
    return decide(Case(Policy(bulk_folder="Later"), odds, fields, background, traits)).folder


@pytest.mark.parametrize("background", [Background(), SETTLED], ids=["new", "settled"])
@pytest.mark.parametrize("style", [plain, designed])
@pytest.mark.parametrize("kind", ["CODES", "RESETS", "ALERTS", "INVITATIONS", "BOUNCES"])
def test_what_cannot_wait_stays(kind, style, background):
    sender = "no-reply@plume.example"
    put_off = [
        subject
        for subject, text in getattr(wordings, kind)
        if folder_of(sender, subject, style(text), UNSUBSCRIBE, background) != "INBOX"
    ]
    assert put_off == []


@pytest.mark.parametrize("style", [plain, designed])
def test_newsletters_and_notifications_go(style):
    stayed = [
        subject
        for sender, subject, text in wordings.CAN_WAIT
        if folder_of(sender, subject, style(text), UNSUBSCRIBE) != "Later"
    ]
    assert set(stayed) <= FALSE_ALARMS


def test_a_machine_that_writes_like_a_person_still_goes():
    letter = plain("Dear Pat,\nYour monthly summary is ready.\nKind regards, Plume")
    assert folder_of("no-reply@plume.example", "Your summary", letter) == "Later"
    assert folder_of("hello@plume.example", "Your summary", letter, UNSUBSCRIBE) == "Later"


@pytest.mark.parametrize(
    "client",
    [{}, {"Thread-Index": "AdQx"}, {"Message-ID": "<CA+x@mail.gmail.com>"}],
    ids=["unnamed", "outlook", "gmail"],
)
@pytest.mark.parametrize("icons", [0, 4, 9])
def test_a_first_letter_stays_whatever_its_signature(icons, client):
    letter = "<p>Dear Pat,</p><p>Would Thursday at ten suit you?</p><p>Kind regards, Jo</p>"
    signature = links(icons, "?utm_source=signature" if icons > 4 else "")
    put_off = [
        sender
        for sender, subject, end in wordings.LETTERS
        if folder_of(sender, subject, (f"{letter}{signature}<p>{end}", "html"), client) != "INBOX"
    ]
    assert put_off == []
