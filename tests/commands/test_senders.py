import json
import os

import pytest

from tests.behaviour.test_bulk import NEWS, post
from tests.owner import ago


def test_it_shows_who_sends_most_what_is_read_and_where_it_goes(owner, sorter, make):
    link = {"List-Unsubscribe": "<mailto:leave@shop.example>, <https://shop.example/leave>"}
    owner.put("INBOX", *(make("coupon", sender=NEWS, headers=link) for _ in range(5)), flags=[])
    owner.put("INBOX", *(post(make, "dev", f"{name}@people.example") for name in "abc"))
    owner.put("INBOX", make("work", sender="kim@works.example"))
    owner.put("INBOX", make("work", sender="Kim@works.example"), flags=[])
    sorter.configure(bulk_folder="Later")
    sorter.once()
    found = json.loads(sorter.command("senders", "--json").stdout)
    assert [(s["sender"], s["messages"], s["read_share"], s["goes_to"]) for s in found] == [
        ("news@shop.example", 5, 0, "Later"),
        ("dev.lists.example", 3, 1, "INBOX"),
        ("kim@works.example", 2, 0.5, "INBOX"),
    ]
    table = sorter.command("senders", "-n1").stdout.splitlines()
    assert len(table) == 2
    assert table[1].endswith("https://shop.example/leave")
    assert "works.example" in sorter.command("senders", "--sender", "KIM").stdout


def test_a_link_cannot_control_the_terminal(owner, sorter):
    owner.put("INBOX", b"From: a@shop.example\r\nList-Unsubscribe: <http://\x1b[2Ja>\r\n\r\nHi\r\n")
    sorter.once()
    assert "http://\\x1b[2Ja" in sorter.command("senders").stdout


def test_forgetting_a_sender_who_is_not_settled_says_so(trained):
    result = trained.command("senders", "--forget", "kim@works.example", exit_code=1)
    assert "no drag has settled kim@works.example" in result.output


def test_a_sender_whose_old_mail_lies_in_junk_is_shown_to_go_there(owner, sorter, make):
    owner.put("Junk", make("pills", sender="pest@pest.example"))
    sorter.once()
    (shown,) = json.loads(sorter.command("senders", "--json").stdout)
    assert shown["goes_to"] == "spam"


@pytest.mark.parametrize("option", ["--sender", "--forget"])
def test_an_argument_that_is_not_utf8_is_named(trained, option):
    said = trained.command("senders", option, os.fsdecode(b"ren\xe9@a.example"), exit_code=2)
    assert r"ren\udce9@a.example is not UTF-8" in said.stderr


def test_an_address_with_two_names_is_shown_by_its_usual_one(owner, sorter, make):
    owner.put("INBOX", *(make("offer", sender=NEWS) for _ in range(4)), flags=[])
    owner.put("INBOX", make("offer", sender="Jo <news@shop.example>"), date=ago(days=1))
    sorter.configure(bulk_folder="Later")
    sorter.once()
    (shown,) = json.loads(sorter.command("senders", "--json").stdout)
    assert shown["goes_to"] == sorter.sorts(make("offer", sender=NEWS)) == "Later"
