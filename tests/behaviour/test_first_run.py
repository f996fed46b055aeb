"""Day one: what it learns from the mailbox as it stands, and when it starts to sort."""

from imapclient import ANSWERED, FLAGGED

from tests.servers import on_every_server


@on_every_server
def test_the_first_run_learns_the_history_and_moves_nothing(owner, sorter):
    owner.put_history(good=42, spam=30)
    owner.deliver(*owner.samples.spam(3))
    before = owner.snapshot()
    assert sorter.learns() == ["good by history"] * 42 + ["spam by history"] * 30
    assert owner.snapshot() == before
    assert sorter.learns() == []
    assert owner.snapshot() == before


@on_every_server
def test_it_is_useful_on_day_one(owner, trained):
    assert trained.sorts(*owner.samples.spam(5)) == ["Junk"] * 5
    assert trained.sorts(*owner.samples.good(7)) == ["INBOX"] * 7


def test_in_the_inbox_mail_that_the_owner_has_handled_is_history(owner, sorter, make):
    owner.put("INBOX", make("work"))
    owner.put("INBOX", make("personal"), flags=[ANSWERED])
    owner.put("INBOX", make("list"), flags=[FLAGGED])
    owner.put("INBOX", make("newsletter"), flags=[])
    assert sorter.learns() == ["good by history"] * 3 + ["good by unread"]


def test_unread_mail_is_history_in_every_other_kept_or_spam_folder(owner, sorter, make):
    for folder in ("Archive", "Taxes", "Taxes/2024"):
        owner.put(folder, make("work"), flags=[])
    for folder in ("Junk", "Junk/Old", "Spam"):
        owner.put(folder, make("pills"), flags=[])
    assert sorter.learns() == ["good by history"] * 3 + ["spam by history"] * 3


def test_folders_that_are_not_kept_teach_nothing(owner, sorter, make):
    for folder in ("Trash", "Trash/Old", "Deleted Messages", "Drafts", "Sent", "Unsure"):
        owner.put(folder, make("work"))
    for folder in ("Outbox", "Notes", "Calendar", "Contacts"):
        owner.put(folder, make("work"))
    assert sorter.learns() == []


def test_an_ignored_folder_is_never_opened(owner, sorter, proxy, make):
    owner.put("Private/Diary", make("personal"))
    owner.put("Taxes", make("work"))
    sorter.configure(ignore=["Private*"])
    assert sorter.learns() == ["good by history"]
    assert not any("Private" in (command.folder or "") for command in proxy.commands)


def test_it_moves_nothing_until_it_knows_enough(owner, sorter):
    owner.put_history(good=40, spam=2)
    sorter.once()
    assert sorter.sorts(*owner.samples.spam(5)) == ["INBOX"] * 5
    assert "more spam" in sorter.command("status", exit_code=None).output


@on_every_server
def test_from_an_empty_mailbox_it_learns_from_drags_alone(owner, sorter):
    owner.create("Junk")
    sorter.once()
    spam, good = owner.samples.spam(20), owner.samples.good(21)
    for message in good:
        owner.file_on_arrival("Junk", message)
    owner.deliver(*spam)
    sorter.once()
    assert {folder: len(mail) for folder, mail in owner.snapshot().items()} == {
        "INBOX": 20,
        "Junk": 21,
    }
    for message in spam:
        owner.drag(message, "Junk", source="INBOX")
    for message in good:
        owner.drag(message, "INBOX", source="Junk")
    sorter.once()
    assert {lesson.source for lesson in sorter.lessons()} == {"drag"}
    assert sorter.sorts(*owner.samples.spam(5)) == ["Junk"] * 5
    assert sorter.sorts(*owner.samples.good(7)) == ["INBOX"] * 7


def test_from_an_empty_mailbox_everyday_use_is_enough(owner, sorter):
    sorter.configure(settle_time=0)
    sorter.once()
    spam, good = owner.samples.spam(20), owner.samples.good(21)
    assert set(sorter.sorts(*spam, *good)) == {"INBOX"}
    for message in spam:
        owner.drag(message, "Junk")
    for message in good:
        owner.read(message)
    sorter.once()
    sorter.once()
    assert sorter.sorts(*owner.samples.spam(5)) == ["Junk"] * 5
    assert sorter.sorts(*owner.samples.good(7)) == ["INBOX"] * 7


def test_backlog_judges_the_unread_mail_from_before_the_first_run(owner, sorter, make):
    owner.put_history()
    spam, good, read = make("russian"), make("work"), make("chinese")
    owner.put("INBOX", spam, good, flags=[])
    owner.put("INBOX", read)
    sorter.once("--backlog")
    assert [owner.where(message) for message in (spam, good, read)] == ["Junk", "INBOX", "INBOX"]


def test_backlog_works_later_too_and_spares_a_rescue(owner, sorter, make):
    owner.put_history()
    owner.put("INBOX", spam := make("lottery"), flags=[])
    owner.put("Junk", rescued := make("russian"), flags=[])
    sorter.once()
    owner.drag(rescued, "INBOX")
    sorter.once("--backlog")
    assert [owner.where(spam), owner.where(rescued)] == ["Junk", "INBOX"]


def test_a_dry_run_shows_the_move_and_changes_nothing(owner, trained, proxy):
    spam = owner.receive("pills", subject="Cheap pills for a dry run")
    owner.drag(owner.receive("webinar"), "Junk")
    mail, lessons = owner.snapshot(), trained.lessons()
    proxy.reset_counts()
    assert "Cheap pills for a dry run" in trained.once("--dry-run").output
    assert (proxy.writes(), owner.snapshot(), trained.lessons()) == ([], mail, lessons)
    trained.once()
    assert owner.where(spam) == "Junk"


def test_a_dry_run_is_not_the_first_run(owner, sorter, proxy):
    owner.put_history()
    folders = owner.folders()
    sorter.once("--dry-run", "--backlog")
    assert (proxy.writes(), owner.folders(), sorter.lessons()) == ([], folders, [])
    assert sorter.sorts(owner.samples.make("pills")) == "INBOX"


def test_a_dry_run_ends_with_its_totals(owner, trained, make):
    owner.deliver(make("pills"), make("work"))
    assert "judged 2 messages, and would move 1" in trained.once("--dry-run").output
