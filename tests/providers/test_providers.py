"""Everyday use on each imitated provider, and then the quirks of each."""

import time

import pytest

from tests.owner import header
from tests.providers.imitations import PROVIDERS, Gmail, Microsoft, Proton, Yahoo, on
from tests.sorter import OUT_OF_REACH

THROTTLED = b"BAD Request is throttled. Suggested Backoff Time: %d milliseconds"


@pytest.fixture
def trained(owner, sorter, provider):
    owner.put_history(junk=provider.junk)
    assert sorter.learns() == ["good by history"] * 42 + ["spam by history"] * 30
    return sorter


@on(*PROVIDERS)
def test_everyday_use(owner, trained, provider, make):
    owner.write_to("robin@friends.example", folder=provider.sent)
    friend = owner.receive("pills", sender="robin@friends.example")
    good, rescued, binned = map(owner.receive, ["newsletter", "russian", "chinese"])
    assert trained.learns() == []
    places = [provider.where(message) for message in (friend, good, rescued, binned)]
    assert places == ["INBOX", "INBOX", provider.junk, provider.junk]

    owner.drag(good, provider.junk)
    owner.drag(rescued, "INBOX")
    owner.drag(binned, provider.trash)
    assert trained.learns() == ["good by drag", "spam by drag"]
    assert provider.where(rescued) == "INBOX"

    trained.configure(thresholds={"spam": OUT_OF_REACH})
    unsure = owner.receive("lottery")
    assert trained.learns() == trained.learns() == []
    assert provider.where(unsure) == "Unsure"
    assert owner.subscribed("Unsure")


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
