"""Mail that stays where it is, whatever it scores."""

import pytest
from imapclient import ANSWERED, FLAGGED, SEEN

from tests.owner import ago, header
from tests.servers import on_every_server
from tests.sorter import OUT_OF_REACH

BOUNCE = """\
From: Mail Delivery System <mailer-daemon@prize1.example>
Subject: URGENT: undelivered mail
Message-ID: <bounce@prize1.example>
MIME-Version: 1.0
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b
Content-Type: text/plain

Dear lucky WINNER, congratulations!!! Kindly send your bank details URGENTLY.
--b
Content-Type: message/delivery-status

Reporting-MTA: dns; prize1.example

Action: failed
--b
Content-Type: text/rfc822-headers

Message-ID: {cited}

--b--
"""


def test_only_the_inbox_is_judged(owner, trained, make):
    owner.file_on_arrival("Archive", spam := make("pills"))
    owner.file_on_arrival("Junk", good := make("work"))
    trained.once()
    assert [owner.where(spam), owner.where(good)] == ["Archive", "Junk"]


@on_every_server
@pytest.mark.parametrize("flag", [SEEN, ANSWERED, FLAGGED])
def test_mail_that_the_owner_got_to_first(owner, trained, make, flag):
    owner.add_flag(handled := owner.receive("pills"), flag)
    assert trained.sorts(make("lottery")) == "Junk"
    assert owner.where(handled) == "INBOX"


def test_marking_it_unread_again_does_not_have_it_judged(owner, trained):
    owner.read(message := owner.receive("pills"))
    trained.once()
    owner.remove_flag(message, SEEN)
    trained.once()
    assert owner.where(message) == "INBOX"


def test_an_import_or_restore_with_an_old_arrival_date(owner, trained, make):
    owner.put("INBOX", old := make("pills"), flags=[], date=ago(days=3))
    owner.put("INBOX", late := make("pills"), flags=[], date=ago(minutes=5))
    trained.once()
    assert [owner.where(old), owner.where(late)] == ["INBOX", "Junk"]


@pytest.mark.parametrize("source", ["Junk", "Trash", "Archive"])
def test_mail_that_the_owner_has_put_in_the_inbox(owner, trained, make, source):
    trained.configure(block=["pest.example"])  # No lesson can make this look good.
    message = trained.puts_in("Junk", make("pills", sender="ads@pest.example"))
    if source != "Junk":
        owner.drag(message, source)
        trained.once()
    owner.drag(message, "INBOX")
    trained.once()
    trained.once()
    assert owner.where(message) == "INBOX"


def test_a_rescue_from_the_providers_own_filter(owner, trained, make):
    trained.configure(block=["pest.example"])
    owner.file_on_arrival("Junk", message := make("pills", sender="ads@pest.example"))
    trained.once()
    owner.drag(message, "INBOX")
    assert trained.learns() == ["good by drag"]
    assert owner.where(message) == "INBOX"


@pytest.mark.parametrize("field", ["In-Reply-To", "References"])
def test_a_reply_to_the_owner(owner, trained, make, field):
    sent = header(owner.write_to("desk@shop.example"), "Message-ID")
    reply = make("pills", headers={field: sent})
    pretender = make("pills", headers={field: "<never-sent@example.org>"})
    assert trained.sorts(reply, pretender) == ["INBOX", "Junk"]


def test_a_bounce_of_the_owners_mail(owner, trained):
    trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    sent = header(owner.write_to("nobody@shop.example"), "Message-ID")
    bounce, backscatter = (
        BOUNCE.format(cited=cited).replace("\n", "\r\n").encode()
        for cited in (sent, "<never-sent@example.org>")
    )
    assert trained.sorts(bounce, backscatter) == ["INBOX", "Unsure"]


def test_a_forged_message_id_and_sender_do_not_inherit_a_rescue(owner, trained, make):
    genuine = trained.puts_in("Junk", make("russian"))
    owner.drag(genuine, "INBOX")
    trained.once()
    rescue = trained.lessons(source="drag")
    stolen = {name: header(genuine, name) for name in ("Message-ID", "From", "Date")}
    trained.configure(block=[stolen["From"].rpartition("@")[2].strip(">")])
    forged = trained.puts_in("Junk", make("lottery", headers=stolen))
    owner.drag(forged, "Spam")
    trained.once()
    assert trained.lessons(source="drag", spam=False) == rescue
    assert owner.where(genuine) == "INBOX"
