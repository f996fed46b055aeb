"""The owner's `rules`, and `file_when`."""

from base64 import b64encode

import pytest
from imapclient import FLAGGED

from tests.behaviour.test_trust import FAILED, with_results
from tests.owner import header
from tests.servers import on_dovecot

POWER = "bills@mail.power.example"


def test_the_first_rule_whose_conditions_all_hold_wins(owner, trained, make):
    owner.create("Bills", "Lists/dev", "Other")
    trained.configure(
        block=["power.example"],
        rules=[
            {"from": "power.example", "subject": "RECHNUNG für", "folder": "bills"},
            {"list": "Parser-Dev.Lists", "folder": "Lists/dev"},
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


@pytest.fixture
def taken(owner, sorter):
    """`taken(rule, *messages)` says of each message whether it ends up in the rule's folder."""
    owner.create("Taken")

    def taken(rule, *messages):
        sorter.configure(rules=[rule | {"folder": "Taken"}])
        sorter.once()
        owner.deliver(*messages)
        sorter.once()
        return [owner.where(message) == "Taken" for message in messages]

    return taken


def test_name_looks_at_the_display_name_alone(taken, make):
    authors = {
        '"Quick PARCELS Ltd" <a@post.example>': True,
        "=?utf-8?b?UGFyY2VscyBNw7xsbGVy?= <b@post.example>": True,
        "Parcels, Ltd <c@post.example>": True,
        "d@post.example (Parcels)": True,
        "Post <parcels@parcels.example>": False,
        "parcels@parcels.example": False,
    }
    mail = [make("work", subject="Parcels", headers={"From": author}) for author in authors]
    assert taken({"name": "Parcels"}, *mail) == list(authors.values())


def test_header_looks_at_every_header_of_each_name(taken, make):
    tops = {
        b"X-Reason: Team MENTION\r\nX-Level: 1\r\n": True,
        b"x-reason: push\r\nX-Level: 1\r\nX-REASON: =?utf-8?q?team_m=65ntion?=\r\n": True,
        b"X-Reason: team\r\nX-Reason: mention\r\nX-Level: 1\r\n": False,
        b"X-Reason: team mention\r\n": False,
        b"X-Other: team mention\r\nX-Level: 1\r\n": False,
    }
    rule = {"header": {"X-Reason": "team mention", "x-level": 1}}
    assert taken(rule, *(top + make("work") for top in tops)) == list(tops.values())


@pytest.mark.parametrize("wanted", [True, False])
def test_to_me_asks_for_the_owner_in_to_or_cc(owner, taken, make, wanted):
    me, team = owner.user.address, "team@work.example"
    for address in me, "alias@home.example":
        owner.put("Sent", make("personal", sender=address, headers={"To": team}))
    fields = [
        {"To": f"{team}, Pat <{me.upper()}>"},
        {"To": team, "Cc": "alias+work@home.example"},
        {"To": team, "Delivered-To": me},
        {"To": None},
    ]
    found = taken({"to_me": wanted}, *(make("work", headers=each) for each in fields))
    assert found == [wanted, wanted, not wanted, not wanted]


def test_unless_stops_a_rule_only_if_all_of_it_holds(taken, make):
    rule = {"list": "lists.example", "unless": {"from": POWER, "subject": "outage"}}
    mail = [
        make("list", sender=POWER, subject="Outage today"),
        make("list", sender=POWER, subject="Minutes"),
        make("list", subject="Outage today"),
        make("work"),
    ]
    assert taken(rule, *mail) == [False, True, True, False]


def test_to_finds_an_alias_in_any_delivery_header(taken, make):
    tops = [
        *(f"{name}: shop@home.example" for name in ("Envelope-To", "X-Delivered-To", "Bcc")),
        "X-Envelope-To: <other@home.example>, <Shop@home.example>",
        "Original-Recipient: rfc822;shop@home.example",
        "Delivered-To: pat@home.example\r\nDelivered-To: shop@home.example",
        "X-Original-To: pat@home.example\r\nX-Original-To: shop@home.example",
        "Reply-To: shop@home.example",
    ]
    mail = [f"{top}\r\n".encode() + make("work") for top in tops]
    assert taken({"to": "shop@home.example"}, *mail) == [True] * 7 + [False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dev.lists.example", [True, False, False, False]),
        ("<dev.lists.example>", [True, False, False, False]),
        ("dev", [True, False, False, False]),
        ("lists.example", [True, True, False, False]),
        ("-dev", [False, True, False, False]),
        ("compiler hacker", [True, False, False, False]),
        ("garden", [False, False, False, True]),
    ],
)
def test_list_takes_whole_labels_of_the_id_or_any_of_the_description(taken, make, text, expected):
    ids = [
        "Compiler hackers <DEV.lists.example>",
        '"web-dev.lists.example" <web-dev.lists.example>',
        "dev-ops.mylists.example",
        "Garden talk <gardeners.club.example>",
    ]
    assert taken({"list": text}, *(make("list", headers={"List-Id": i}) for i in ids)) == expected


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("sipariş alındı", "SİPARİŞ ALINDI"),
        ("SİPARİŞ ALINDI", "Sipariş alındı"),
        ("d'échéance", "Avis D’ÉCHÉANCE"),
        ("it’s due", "It's due"),
        ('le "plan" b', "Le « plan » B"),
        ('"mai" - 2', "„Mai“ – 2"),
    ],
)
def test_text_matches_whatever_its_case_and_typography(taken, make, typed, sent):
    rule = {"subject": typed, "name": typed, "header": {"X-Topic": typed}}
    author = f"=?utf-8?b?{b64encode(sent.encode()).decode()}?= <a@post.example>"
    fields = {"From": author, "X-Topic": sent}
    mail = [make("work", subject=subject, headers=fields) for subject in (sent, "Other")]
    assert taken(rule, *mail) == [True, False]


def test_a_domain_with_no_dot_can_still_be_named(taken, make):
    mail = [make("work", sender=f"a@{host}") for host in ("localhost", "b.example", "c.invalid")]
    assert taken({"from": ["localhost", "@example"]}, *mail) == [True, True, False]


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


@pytest.mark.parametrize(
    ("broad", "narrow"),
    [
        ({"from": "power.example"}, {"from": POWER, "subject": "invoice"}),
        ({"name": "Parcel"}, {"name": "Quick Parcels"}),
        ({"header": {"X-A": "b"}}, {"header": {"x-a": "abc", "X-B": "d"}}),
        ({"to_me": False}, {"to_me": False, "subject": "a"}),
        ({"list": "lists.example"}, {"list": "dev.lists.example"}),
        ({"list": "dev"}, {"list": "dev", "unless": {"to_me": True}}),
        ({"unless": {"name": "a", "to_me": True}}, {"unless": {"to_me": True}}),
    ],
)
def test_check_names_a_rule_that_can_never_match(owner, sorter, broad, narrow):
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
        ([{"from": "Parcels", "folder": "Bills"}], "display name, use `name`"),
        ([{"from": [POWER, "amazon"], "folder": "Bills"}], "display name, use `name`"),
        ([{"from": "St. Mary", "folder": "Bills"}], "display name, use `name`"),
        ([{"name": "a", "unless": {"from": "HP"}, "folder": "Bills"}], "use `name`"),
        ([{"to": "Team", "folder": "Bills"}], "rules.1.to: each entry must be one address"),
        ([{"header": "X-A: b", "folder": "Bills"}], "write {key: value}"),
        ([{"header": {"X A": "b"}, "folder": "Bills"}], "a header's name has only"),
        ([{"header": {"X-A": None}, "folder": "Bills"}], "rules.1.header.x-a: is empty"),
        ([{"header": {}, "folder": "Bills"}], "rules.1.header: is empty"),
        ([{"to_me": "pat", "folder": "Bills"}], "rules.1.to_me: must be one of true, false"),
        ([{"name": "a", "unless": {}, "folder": "Bills"}], "rules.1.unless: is empty"),
        ([{"unless": {"name": None}, "folder": "Bills"}], "rules.1.unless.name: is empty"),
        ([{"unless": {"tome": True}, "folder": "Bills"}], "Did you mean to_me?"),
        ([{"name": "ab", "unless": {"name": "a"}, "folder": "Bills"}], "unless: stops all"),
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


def test_read_mail_that_fits_no_folder_teaches_only_after_a_later_act(owner, patient, make):
    owner.read(note := owner.receive("work"))
    assert patient.learns() == []
    owner.drag(patient.puts_in("INBOX", make("work")), "Trash")
    assert patient.learns() == ["good by silence"]
    assert owner.where(note) == "INBOX"


@on_dovecot(hide="MOVE")
def test_filing_that_was_called_off_is_not_begun_again(owner, patient, proxy, make):
    owner.read(receipt := patient.puts_in("INBOX", make("receipt")))

    def take_the_copy_on(command):  # as a script on the server might
        if "Receipts" in owner.where(receipt):
            owner.drag(receipt, "Archive", source="Receipts")

    proxy.on_command = take_the_copy_on
    for _ in range(3):
        patient.once()
    assert owner.where(receipt) == "Archive + INBOX"


def test_mail_that_is_put_back_stays(owner, patient, make):
    owner.read(receipt := patient.puts_in("INBOX", make("receipt")))
    patient.once()
    patient.command("undo", "--folder", "Receipts", "--yes")
    patient.once()
    assert owner.where(receipt) == "INBOX"
