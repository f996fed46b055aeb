"""The owner's `rules`, and `file_when`."""

import pytest
from imapclient import FLAGGED

from tests.behaviour.test_trust import FAILED, with_results
from tests.owner import header

POWER = "bills@mail.power.example"


def test_the_first_rule_whose_conditions_all_hold_wins(owner, trained, make):
    owner.create("Bills", "Lists/dev", "Other")
    trained.configure(
        block=["power.example"],
        rules=[
            {"from": "power.example", "subject": "RECHNUNG für", "folder": "bills"},
            {"list": "Dev.Lists", "folder": "Lists/dev"},
            {"to": ["shop@example.org", "pat+shop@example.org"], "folder": "INBOX"},
            {"subject": "rechnung", "folder": "Other"},
            {"from": "kim@friends.example", "folder": "Junk"},
        ],
    )
    expected = {
        make("pills", sender=POWER, subject="Ihre Rechnung FÜR Mai"): "Bills",
        make("work", sender=POWER): "Junk",
        make("work", subject="Rechnung für Mai"): "Other",
        make("list"): "Lists/dev",
        make("pills", headers={"Cc": "Shop <SHOP@example.org>"}): "INBOX",
        make("pills", headers={"To": "pat+other@example.org"}): "Junk",
        make("personal", sender="kim+x@friends.example"): "Junk",
    }
    assert trained.sorts(*expected) == list(expected.values())
    assert trained.learns() == []


def test_a_forgery_does_not_reach_the_real_senders_folder(owner, trained, make):
    owner.create("Bills")
    trained.configure(rules=[{"from": POWER, "folder": "Bills"}])
    mail = [with_results(make(kind, sender=POWER), FAILED) for kind in ("phishing", "receipt")]
    assert trained.sorts(*mail) == ["Unsure", "Bills"]


@pytest.mark.parametrize(
    ("folder", "complaint"),
    [("Bils", "has no folder Bils. Did you mean Bills?"), ("Trash", "its role is trash")],
)
def test_mail_waits_for_a_folder_that_cannot_take_it(owner, trained, make, folder, complaint):
    owner.create("Bills", "Trash")
    trained.configure(rules=[{"from": POWER, "folder": folder}])
    assert complaint in trained.command("check", exit_code=2).output
    assert trained.sorts(make("pills", sender=POWER), make("pills")) == ["INBOX", "Junk"]


@pytest.mark.parametrize("folder", ["Bils", "Trash"])
def test_mail_that_waits_is_judged_again_once_the_rule_is_mended(owner, sorter, make, folder):
    owner.create("Bills", "Trash")
    sorter.configure(rules=[{"from": POWER, "folder": folder}])
    sorter.once()
    bill = sorter.puts_in("INBOX", make("receipt", sender=POWER))
    sorter.configure(rules=[{"from": POWER, "folder": "Bills"}])
    assert "waiting" not in sorter.once().output
    assert owner.where(bill) == "Bills"


def test_a_rule_follows_a_rename_until_the_name_is_used_again(owner, sorter, make):
    owner.put("Bills", make("receipt"))
    sorter.configure(rules=[{"from": POWER, "folder": "Bills"}])
    sorter.once()
    owner.rename("Bills", "Old bills")
    for _ in range(2):
        assert sorter.sorts(make("receipt", sender=POWER)) == "Old bills"
    assert "Bills was renamed to Old bills" in sorter.command("status", exit_code=None).output
    owner.create("Bills")
    assert sorter.sorts(make("receipt", sender=POWER)) == "Bills"


def test_check_names_a_rule_that_can_never_match(owner, sorter):
    broad, narrow = {"from": "power.example"}, {"from": POWER, "subject": "invoice"}
    sorter.configure(rules=[rule | {"folder": "INBOX"} for rule in (narrow, broad)])
    sorter.command("check")
    sorter.configure(rules=[rule | {"folder": "INBOX"} for rule in (broad, narrow)])
    assert "rules.2: can never match: rule 1" in sorter.command("check", exit_code=2).output


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ([{"from": POWER}], "rules.1: needs a folder"),
        ([{"folder": "Bills"}], "rules.1: needs a condition"),
        ([{"from": [], "folder": "Bills"}], "rules.1.from: is empty"),
        ([{"from": POWER, "subject": None, "folder": "Bills"}], "rules.1.subject: is empty"),
        ([{"sender": POWER, "folder": "Bills"}], "Did you mean from?"),
        ([{"from": "a b", "folder": "Bills"}], "rules.1.from: each entry must be one address"),
        ({"from": POWER, "folder": "Bills"}, "expected a list"),
        (["Bills"], "rules.1: expected"),
    ],
)
def test_a_mistake_in_a_rule_is_named(sorter, rules, complaint):
    sorter.configure(rules=rules)
    sorter.config_file.write_text(sorter.config_file.read_text().replace(": null", ":"))
    assert complaint in sorter.command("check", exit_code=2).output


@pytest.fixture
def patient(owner, sorter):
    owner.put("INBOX", *owner.samples.many("work", 15))
    owner.put("Receipts", *owner.samples.many("receipt", 15))
    sorter.configure(file_into=["Receipts"], file_when="read", settle_time=0)
    sorter.once()
    return sorter


@pytest.mark.parametrize("act", ["read", "answer"])
def test_mail_is_filed_once_it_has_been_read(owner, patient, make, act):
    receipt, note = make("receipt"), make("work")
    assert patient.sorts(receipt, note) == ["INBOX", "INBOX"]
    patient.once()
    assert owner.where(receipt) == "INBOX"
    for message in (receipt, note):
        getattr(owner, act)(message)
    patient.once()
    assert [owner.where(receipt), owner.where(note)] == ["Receipts", "INBOX"]
    subject = header(receipt, "Subject")
    assert not patient.lessons(subject=subject, folder="INBOX")


def test_it_is_left_a_while_first(owner, patient, make):
    patient.configure(settle_time="1h")
    owner.read(receipt := patient.puts_in("INBOX", make("receipt")))
    patient.once()
    patient.once()
    assert owner.where(receipt) == "INBOX"


def test_mail_that_is_read_before_the_pass_sees_it_is_filed_too(owner, patient):
    owner.read(receipt := owner.receive("receipt"))
    patient.once()
    assert owner.where(receipt) == "Receipts"


def test_flagged_mail_stays_until_the_flag_is_gone(owner, patient, make):
    owner.add_flag(receipt := patient.puts_in("INBOX", make("receipt")), FLAGGED, "\\Seen")
    patient.once()
    assert owner.where(receipt) == "INBOX"
    owner.remove_flag(receipt, FLAGGED)
    patient.once()
    assert owner.where(receipt) == "Receipts"


def test_an_answer_follows_a_message_that_is_still_to_be_filed(owner, patient, make):
    receipt = patient.puts_in("INBOX", make("receipt"))
    answer = make("work", headers={"In-Reply-To": header(receipt, "Message-ID")})
    owner.read(patient.puts_in("INBOX", answer))
    patient.once()
    assert owner.where(answer) == "Receipts"


def test_a_dry_run_says_what_it_would_file(owner, patient, make):
    owner.read(receipt := patient.puts_in("INBOX", make("receipt")))
    assert "would move to Receipts (you have read it)" in patient.once("--dry-run").output
    assert owner.where(receipt) == "INBOX"


def test_mail_that_is_put_back_stays(owner, patient, make):
    owner.read(receipt := patient.puts_in("INBOX", make("receipt")))
    patient.once()
    patient.command("undo", "--folder", "Receipts", "--yes")
    patient.once()
    assert owner.where(receipt) == "INBOX"
