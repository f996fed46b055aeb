"""The quirks of each imitated provider."""

import time

import pytest

from mailsorter import config
from mailsorter.errors import ConnectionLost
from mailsorter.imap import link
from mailsorter.imap.connection import sign_in
from tests.owner import header
from tests.providers.imitations import Courier, Gmail, ICloud, Microsoft, Proton, Yahoo, on
from tests.sorter import OUT_OF_REACH

THROTTLED = b"BAD Request is throttled. Suggested Backoff Time: %d milliseconds"


@on(Gmail)
def test_on_gmail_an_empty_inbox_with_everything_archived_is_a_good_start(owner, sorter, provider):
    owner.put_history(kept=provider.all_mail, junk=provider.junk)
    owner.write_to("robin@friends.example", folder=provider.sent)
    assert sorter.learns() == ["good by history"] * 42 + ["spam by history"] * 30
    assert sorter.sorts(owner.samples.make("pills")) == provider.junk


@on(Gmail)
def test_on_gmail_three_labels_are_one_lesson(owner, sorter, provider, make):
    owner.put("INBOX", message := make("work"))
    for label in ("Taxes", "Travel", provider.starred):
        owner.copy(message, label)
    assert sorter.learns() == ["good by history"]


@on(Gmail)
def test_on_gmail_archiving_teaches_nothing_unless_it_is_a_rescue(owner, trained, provider):
    good, spam = owner.receive("work"), owner.receive("russian")
    trained.once()
    owner.delete(good)  # It only takes the inbox's label off.
    assert trained.learns() == []
    assert provider.where(good) == provider.all_mail
    owner.drag(spam, provider.all_mail)
    assert trained.learns() == ["good by drag"]
    owner.drag(good, provider.junk)
    assert trained.learns() == ["spam by drag"]


@on(Gmail)
def test_on_gmail_unsure_mail_is_not_taken_for_archived(owner, trained, provider):
    trained.configure(thresholds={"spam": OUT_OF_REACH}, settle_time=0)
    unsure = owner.receive("pills")
    trained.once()
    owner.read(unsure)
    assert trained.learns() == trained.learns() == []
    owner.drag(unsure, provider.trash)
    assert trained.learns() == []


@on(Gmail)
def test_on_gmail_a_label_in_file_into_takes_mail_out_of_the_inbox(owner, sorter, provider):
    owner.put("Receipts", *owner.samples.many("receipt", 25))
    owner.put("INBOX", *owner.samples.many("work", 25))
    sorter.configure(file_into=["Receipts"])
    sorter.once()
    receipt = owner.receive("receipt")
    assert sorter.learns() == sorter.learns() == []
    assert provider.where(receipt) == "Receipts"


@on(Microsoft)
@pytest.mark.parametrize("style", ["append-delete", "delete-append"])
def test_on_microsoft_a_drag_is_an_append_and_a_delete(owner, trained, provider, make, style):
    spam = trained.puts_in(provider.junk, make("russian", headers={"Message-ID": None}))
    assert (provider.count("UID MOVE"), provider.count("UID COPY")) == (1, 0)
    owner.drag(spam, "INBOX", style, between=trained.once)
    assert trained.learns() == ["good by drag"]
    assert owner.where(spam) == "INBOX"


@on(Microsoft)
def test_on_microsoft_it_keeps_away_for_as_long_as_it_is_told(owner, trained, provider):
    trained.configure(poll_interval="1s")
    asked = []

    def throttle_once(command):
        if command.name == "UID FETCH":
            asked.append(time.monotonic())
            return len(asked) == 1 and THROTTLED % 4000
        return None

    provider.on_command = throttle_once
    spam = owner.receive("pills")
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: owner.where(spam) == provider.junk)
    assert asked[1] - asked[0] >= 4


@on(Microsoft)
def test_on_microsoft_it_comes_back_when_the_session_is_ended(owner, trained, provider):
    trained.configure(poll_interval="1h")
    with trained.daemon() as daemon:
        daemon.wait_until(provider.idling)
        provider.say(b"* BYE Session invalidated - AccessTokenExpired")
        provider.stall()
        spam = owner.receive("pills")
        daemon.wait_until(lambda: owner.where(spam) == provider.junk)


@on(Yahoo)
def test_on_yahoo_nothing_is_lost_to_the_limits(owner, trained, provider):
    pairs = zip(owner.samples.spam(130), owner.samples.good(130), strict=True)
    for pair in pairs:  # In turn, so that the UIDs do not pack into ranges.
        owner.deliver(*pair)
    trained.once()
    mail = owner.snapshot()
    assert (len(mail["INBOX"]), len(mail[provider.junk])) == (42 + 130, 30 + 130)
    oldest = mail["INBOX"][0].content
    owner.drag(oldest, provider.junk)
    assert trained.learns() == ["spam by drag"]
    assert trained.lessons(source="drag")[0].subject == header(oldest, "Subject")


@on(Yahoo)
def test_on_yahoo_old_mail_that_comes_into_view_is_left_alone(owner, sorter, provider, make):
    owner.put("INBOX", *(old := owner.samples.spam(3)), flags=[])
    owner.put_history(junk=provider.junk)
    provider.hidden = 3
    sorter.once()
    for provider.hidden in (0, 10, 0):
        assert sorter.sorts(make("lottery")) == provider.junk
    assert [owner.where(message) for message in old] == ["INBOX"] * 3
    assert len(sorter.lessons(source="history")) == len(sorter.lessons()) == 72


@on(Proton)
def test_on_proton_folders_are_places_and_labels_are_views(owner, trained, provider, make):
    spam = trained.puts_in(provider.junk, make("russian"))
    for view in ("All Mail", "Starred", "Labels/Urgent"):
        owner.put(view, owner.stored(spam).content, date=owner.stored(spam).date)
    assert trained.learns() == []
    owner.drag(spam, "Trash", source=provider.junk)
    assert trained.learns() == []
    other = trained.puts_in(provider.junk, make("pills"))
    owner.drag(other, "Folders/Taxes")
    assert trained.learns() == ["good by drag"]


@on(Gmail)
def test_labelling_archived_mail_is_a_drag(owner, sorter, provider):
    owner.create("Receipts")
    sorter.configure(file_into=["Receipts"])
    sorter.once()
    receipt = owner.receive("receipt")
    sorter.once()
    owner._expunge(owner._find(receipt, "INBOX"))
    sorter.once()
    assert provider.where(receipt) == provider.all_mail
    owner.copy(receipt, "Receipts")
    assert sorter.learns() == ["Receipts by drag"]


@on(Gmail)
def test_on_gmail_drafts_and_ignored_labels_are_not_read_in_all_mail(owner, sorter, provider, make):
    secret = {"subject": "a secret"}
    owner.put("Private (UID 1)", make("work", **secret))
    owner.put(provider.drafts, make("personal", **secret))
    owner.put(provider.all_mail, make("work"))
    sorter.configure(ignore=["Private*"])
    replies, answer = [], provider.on_reply
    provider.on_reply = lambda command, reply: replies.append(reply) or answer(command, reply)
    assert sorter.learns() == ["good by history"]
    owner.file_on_arrival("Private (UID 1)", make("work", **secret))
    assert sorter.learns() == []
    assert b"a secret" not in b"".join(replies)
    assert "cannot read" not in sorter.command("status").output


@on(Gmail)
def test_on_gmail_a_label_can_be_ignored_later_or_put_on_later(owner, sorter, provider, make):
    owner.put("Private", make("work"))
    owner.put(provider.all_mail, archived := make("work"))
    assert sorter.learns() == ["good by history"] * 2
    sorter.configure(ignore=["Private"])
    assert sorter.learns() == ["forgot good by history"]
    owner.copy(archived, "Private")
    assert sorter.learns() == ["forgot good by history"]
    sorter.command("retrain")
    assert sorter.lessons() == []
    sorter.configure(ignore=None)
    sorter.command("retrain")
    assert len(sorter.lessons()) == 2


@on(Gmail)
def test_on_gmail_a_flag_under_a_label_is_seen_without_opening_it(owner, trained, provider, make):
    owner.file_on_arrival("Taxes", message := make("receipt"))
    trained.once()
    owner.flag(message)
    provider.reset_counts()
    assert trained.learns() == ["good by flag"]
    opened = [c for c in provider.commands if c.folder == "Taxes" and c.name == "UID FETCH"]
    assert [b"BODY.PEEK[]" in command.arguments for command in opened] == [True]


@on(Gmail)
@pytest.mark.parametrize("kind", ["pills", "work"])
def test_on_gmail_an_arrival_costs_little_among_100_labels(owner, sorter, provider, kind):
    for number in range(100):
        owner.put(f"Label {number}", owner.samples.make("work"))
    owner.put_history(junk=provider.junk)
    sorter.once()
    with sorter.daemon() as daemon:
        daemon.wait_until(provider.idling)
        provider.reset_counts()
        message = owner.receive(kind)
        daemon.wait_until(lambda: provider.count("IDLE") and provider.idling())
        commands = list(provider.commands)
    assert provider.where(message) == (provider.junk if kind == "pills" else "INBOX")
    assert len(commands) <= 30
    judged = next(n for n, c in enumerate(commands) if b"BODY.PEEK[]" in c.arguments)
    moved = next((n for n, c in enumerate(commands) if c.name == "UID MOVE"), judged)
    assert {command.folder for command in commands[: moved + 1]} == {"INBOX"}
    assert not any(command.folder.startswith("Label") for command in commands)


@on(Gmail)
def test_on_gmail_a_rescue_that_keeps_its_label_teaches(owner, trained, provider):
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    unsure = owner.receive("pills")
    trained.once()
    provider.drag_to_inbox(unsure)
    assert trained.learns() == ["good by drag"]
    assert trained.learns() == []
    assert provider.where(unsure) == "INBOX + Unsure"


@on(Microsoft)
@pytest.mark.parametrize("kind", ["pills", "work"])
def test_on_microsoft_a_new_uid_in_the_same_folder_is_no_drag(owner, trained, provider, make, kind):
    folder = trained.sorts(message := make(kind))
    provider.change(message)
    assert trained.learns() == []
    assert owner.where(message) == folder


@on(ICloud)
def test_on_icloud_a_quiet_folder_is_not_opened(owner, trained, provider):
    provider.reset_counts()
    trained.once()
    assert {c.folder for c in provider.commands if c.name == "EXAMINE"} == {"INBOX"}


@on(Proton)
def test_on_proton_an_emptied_folder_still_takes_mail(owner, trained, provider, make):
    owner.imap.select_folder(provider.junk)
    owner.imap.delete_messages(uids := owner.imap.search())
    owner.imap.expunge(uids)
    assert trained.sorts(make("pills")) == provider.junk


@on(Proton)
def test_on_proton_a_bridge_that_is_still_starting_is_tried_again_soon(sorter, provider):
    provider.on_command = lambda command: command.name == "LOGIN" and b"NO no such user"
    with pytest.raises(ConnectionLost, match="Check `username`"):
        sign_in(config.load(sorter.config_file).accounts["pat"])


@on(Microsoft)
def test_on_microsoft_an_unavailable_server_is_tried_again_soon(sorter, provider):
    provider.on_command = lambda command: command.name == "LOGIN" and b"NO Server Unavailable. 15"
    with pytest.raises(ConnectionLost):
        sign_in(config.load(sorter.config_file).accounts["pat"])


@on(Microsoft)
@pytest.mark.parametrize("at", ["LOGIN", "NAMESPACE"])
def test_on_microsoft_no_mailbox_is_final_only_if_it_lasts(
    owner, sorter, provider, monkeypatch, at
):
    monkeypatch.setattr(link, "NO_MAILBOX_PAUSES", (0, 0))
    answers = [b"BAD User is authenticated but not connected."] * 4
    provider.on_command = lambda command: command.name == at and answers and answers.pop()
    sorter.configure(on_failure="touch alerted")
    assert "rights to that mailbox" in sorter.once(exit_code=1).output
    assert (sorter.folder / "alerted").exists()
    sorter.once()
    assert not answers


@on(Yahoo)
@pytest.mark.parametrize("code", [b"UNAVAILABLE", b"SERVERBUG"])
def test_on_yahoo_passing_trouble_alerts_nobody(owner, trained, provider, code):
    trained.configure(on_failure="touch alerted")
    spam, usual = owner.receive("pills"), provider.on_command
    for refused in (b"NAMESPACE", b"LIST", b'EXAMINE "INBOX', b"UID MOVE", b'EXAMINE "Bulk'):
        owner.file_on_arrival(provider.junk, owner.samples.make("pills"))
        provider.on_command = lambda c, refused=refused: (
            b"NO [%s] Try later" % code if refused in c.line else usual(c)
        )
        assert "Try later" in trained.once(exit_code=1).output
        assert not (trained.folder / "alerted").exists(), refused
    del provider.on_command
    trained.once()
    assert owner.where(spam) == provider.junk


@on(Yahoo)
def test_on_yahoo_idle_is_not_given_up_for_passing_trouble(owner, trained, provider):
    trained.configure(poll_interval="1h")
    answers, usual = [b"NO [UNAVAILABLE] Try later"], provider.on_command
    provider.on_command = lambda c: answers.pop() if c.name == "IDLE" and answers else usual(c)
    with trained.daemon() as daemon:
        daemon.wait_until(provider.idling)
        spam = owner.receive("pills")
        daemon.wait_until(lambda: owner.where(spam) == provider.junk)


@on(Yahoo)
def test_on_yahoo_fields_that_it_leaves_out_are_still_read(owner, trained, provider, make):
    away = {"Auto-Submitted": "auto-replied"}
    owner.write_to("sales@pills.example", headers=away)
    assert trained.sorts(make("pills", sender="sales@pills.example")) == provider.junk
    trained.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH}, digest="daily")
    trained.puts_in("Unsure", make("pills"))
    trained.once()
    mail = owner.snapshot()
    assert b"mailsorter digest" in mail["INBOX"][-1].content
    assert len(mail["Unsure"]) == 1


@on(Courier)
@pytest.mark.parametrize("name", ["INBOX.Maybe", "inbox/Maybe", "Maybe"])
def test_under_a_prefix_the_unknown_folder_can_be_named_in_full(owner, sorter, provider, name):
    sorter.configure(unknown_folder=name, thresholds={"spam": OUT_OF_REACH})
    owner.put_history(junk=provider.junk)
    before = owner.folders()
    sorter.once()
    assert sorter.sorts(owner.samples.make("pills")) == "Maybe"
    assert owner.folders() == sorted([*before, "Maybe"])
