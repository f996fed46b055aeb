"""Mail that cannot wait: sign-in codes, resets, security alerts, invitations and bounces.

A false alarm only leaves a newsletter in the inbox, so every test here leans towards yes.
"""

import re
from collections.abc import Iterable

from mailsorter.mail.content import Content
from mailsorter.mail.headers import Headers
from mailsorter.mail.urgent_topics import TOPICS
from mailsorter.mail.urgent_words import CODE_WORDS, PROMOTION, REFERENCE, WORDINGS

OPENING = 500  # Such mail comes to the point within this many characters.
NEAR = 60  # characters between two words that belong together
SHORT = 800  # In a longer text, a number may be about anything.

# Prices, dates, telephone numbers and order numbers have signs or more digits beside them.
_ALONE = r"(?<![0-9a-z#№$€£/=+.,_-])(?<!\d )(?:{})(?![0-9a-z/%_-]|[ .,:]\d)"
_SIX_DIGITS = re.compile(_ALONE.format(r"\d{3}[ -]?\d{3}"))
_ANY_CODE = re.compile(_ALONE.format(r"(?!20[2-4]\d\b)(?=[a-z-]*\d)[0-9a-z][0-9a-z-]{3,8}"))
_NUMBERED = re.compile(rf"(?:{REFERENCE.pattern})(?: number| n[or]\.?)?:? ?\d+")
_BOUNCER = re.compile(r"mailer-daemon|postmaster@")
_CALENDARS = {"text/calendar", "application/ics"}


def urgency_of(headers: Headers, content: Content) -> str | None:
    """What kind of urgent mail this is, in words for the owner. None if it can wait."""
    if _is_a_bounce(headers, content):
        return "a bounce"
    if not _CALENDARS.isdisjoint(content.kinds):
        return "an invitation"
    subject = _plain(headers.subject)
    start = f"{subject}\n{_plain(content.text[:OPENING])}"
    for kind, phrases, subject_words in WORDINGS:
        if subject_words.search(subject) or phrases.search(start):
            return kind
    if PROMOTION.search(start):
        return None
    for kind, topic, others in TOPICS:
        if _come_together(start, topic, others):
            return kind
    return "a code" if _holds_a_code(start, is_short=len(content.text) < SHORT) else None


def _is_a_bounce(headers: Headers, content: Content) -> bool:
    is_report = "multipart/report" in content.kinds or "x-failed-recipients" in headers
    return is_report or bool(_BOUNCER.match(headers.sender))


def _holds_a_code(start: str, *, is_short: bool) -> bool:
    """Six digits in a short message are a code in any language."""
    if is_short and _SIX_DIGITS.search(_NUMBERED.sub("", start)):
        return True
    return _come_together(start, CODE_WORDS, [_ANY_CODE])


def _come_together(text: str, topic: re.Pattern[str], others: Iterable[re.Pattern[str]]) -> bool:
    """The first line is the subject, and what it names is the topic of all the text."""
    end_of_subject = text.index("\n")
    spans = [
        (0, len(text)) if start < end_of_subject else (start - NEAR, end + NEAR)
        for start, end in map(re.Match.span, topic.finditer(text))
    ]
    return any(other.search(text, *span) for other in others for span in spans)


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
