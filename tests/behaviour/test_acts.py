"""Only what the owner meant teaches: not a filter, a purge, an accident or a wrong clock."""

import json
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from unittest import mock

import pytest
from imapclient import SEEN

from mailsorter.sorting import follow
from tests.owner import ago, header
from tests.providers.imitations import Gmail
from tests.servers import on_dovecot
from tests.sorter import OUT_OF_REACH

FRIEND, PEST = "robin@friends.example", "ads@pest.example"


@contextmanager
def clock_ahead(minutes):
    real = time.time
    with mock.patch("time.time", lambda: real() + 60 * minutes):
        yield


def move_all(owner, source, target, newest=0):
    owner.create(target)
    imap = owner._select(source)
    imap.move(imap.search()[-newest:], owner._name(target))


def labels(sorter):
    return [(one.key, one.spam, one.folder, one.source, one.date) for one in sorter.lessons()]


def reason_logged(sorter, message):
    subject = header(message, "Subject")
    (entry,) = json.loads(sorter.command("log", "--all", "--json", "--subject", subject).stdout)
    assert entry["reason"] in sorter.command("explain", entry["id"]).output
    return entry["reason"]


@pytest.fixture
def strict(trained):
    """No lesson can save mail from the pest: it stays only if it is left alone."""
    trained.configure(block=["pest.example"])
    return trained


# Filters and clocks


@pytest.mark.parametrize("trouble", ["Junk is unreadable", "the clock is ahead"])
def test_mail_that_is_seen_late_in_junk_was_not_dragged(owner, trained, proxy, make, trouble):
    owner.write_to(FRIEND)
    with clock_ahead(60 * (trouble == "the clock is ahead")):
        trained.once()
    for _ in range(2):
        owner.file_on_arrival("Junk", make("personal", sender=FRIEND))
    if trouble == "Junk is unreadable":
        proxy.on_command = lambda c: c.name == "EXAMINE" and c.folder == "Junk" and b"NO Later"
        with clock_ahead(40):
            trained.once(exit_code=None)
        del proxy.on_command
    spam, friendly = owner.receive("pills"), owner.receive("lottery", sender=FRIEND)
    with clock_ahead(61):
        assert trained.learns() == []
    assert [owner.where(spam), owner.where(friendly)] == ["Junk", "INBOX"]


@pytest.mark.parametrize(("read", "lessons"), [(False, []), (True, ["spam by drag"])])
def test_a_move_to_junk_within_seconds_is_a_filters_unless_read(
    owner, trained, make, read, lessons
):
    owner.file_on_arrival("INBOX", message := make("work"))
    with mock.patch("time.time", return_value=time.time() + 2):
        trained.once()
        if read:
            owner.read(message)
        owner.drag(message, "Junk")
        assert trained.learns() == lessons


# Purges


def test_a_purge_into_a_folder_that_keeps_deleted_mail_teaches_nothing(owner, trained, make):
    trained.configure(settle_time=0)
    move_all(owner, "Junk", "Limbo")
    assert trained.learns() == []

    aged = trained.puts_in("Junk", make("pills"))  # Later ones may follow singly, and be opened.
    owner.drag(aged, "Limbo")
    trained.once()
    owner.read(aged)
    trained.once()
    owner.flag(trained.puts_in("INBOX", make("work")))
    assert trained.learns() == ["good by flag"]
    trained.command("retrain")
    assert len(trained.lessons(spam=False)) == 42 + 1


@pytest.mark.parametrize("setting", [{"roles": {"Limbo": "trash"}}, {"ignore": ["Limbo"]}])
def test_purges_that_were_taken_for_rescues_are_taken_back(owner, trained, setting):
    for _ in range(3):  # One at a time, nothing gives them away.
        move_all(owner, "Junk", "Limbo", newest=1)
        assert trained.learns() == ["good by drag"]
    trained.configure(**setting)
    trained.command("retrain")
    assert len(trained.lessons(spam=False)) == 42
    assert trained.lessons(source="drag") == []


# Tidying


def test_an_accident_with_much_mail_is_undone_by_moving_it_back(owner, trained, make, monkeypatch):
    monkeypatch.setattr(follow, "BATCH", 40)  # so that the last batch is a small one
    owner.write_to(FRIEND)
    rescued = trained.puts_in("Junk", make("coupon"))
    owner.drag(rescued, "INBOX")
    trained.sorts(make("personal", sender=FRIEND), make("work", sender=FRIEND), make("list"))
    before = labels(trained)

    move_all(owner, "INBOX", "Junk")
    assert trained.learns().count("spam by history") >= 42
    assert trained.lessons(source="drag") == []
    move_all(owner, "Junk", "INBOX", newest=46)
    trained.once()
    assert labels(trained) == before
    assert trained.sorts(make("lottery"), make("lottery", sender=FRIEND)) == ["Junk", "INBOX"]


def test_junk_that_goes_to_the_inbox_by_accident_and_back(owner, trained):
    before = labels(trained)
    move_all(owner, "Junk", "INBOX")
    assert trained.learns() == ["good by history"] * 30
    move_all(owner, "INBOX", "Junk", newest=30)
    trained.once()
    assert labels(trained) == before


def test_tidying_pushes_no_lesson_out(owner, trained, monkeypatch):
    owner.put("Old", *owner.samples.good(40))
    trained.once()
    monkeypatch.setattr(follow, "LESSON_LIMIT", 72 + 10)
    monkeypatch.setattr(follow, "NEW_LESSONS", range(1, 2000))
    move_all(owner, "Old", "Junk")
    assert trained.learns() == ["spam by history"] * 10


@pytest.mark.parametrize(("count", "source"), [(40, "history"), (3, "drag")])
def test_old_mail_in_a_new_folder_does_not_draw_new_mail(owner, sorter, make, count, source):
    arrived = ago(days=400).replace(microsecond=0)
    owner.put("Bills", *owner.samples.many("receipt", count), date=arrived)
    owner.put("Bills", *owner.samples.many("receipt", 30), date=ago(days=5))
    owner.put_history()
    sorter.configure(file_into=["Bills*"])
    sorter.once()
    owner.create("Bills of old")
    imap = owner._select("Bills")
    imap.move(imap.search()[:count], owner._name("Bills of old"))
    assert sorter.learns() == [f"Bills of old by {source}"] * count
    assert "Bills of old" not in sorter.sorts(*owner.samples.many("receipt", 5))
    assert {one.date for one in sorter.lessons(folder="Bills of old")} == {arrived.timestamp()}


# The same message


def with_tuid(message):
    return message.replace(b"\r\n\r\n", b"\r\nX-TUID: Zk3PqX0a9LmB\r\n\r\n", 1)


def without_tag(message):
    return message.replace(b"Subject: [SPAM] ", b"Subject: ", 1)


@pytest.mark.parametrize("alter", [with_tuid, without_tag])
@pytest.mark.parametrize("pause", [False, True])
def test_a_rescue_that_alters_the_message(owner, strict, make, alter, pause):
    owner.file_on_arrival("INBOX", junked := make("pills", sender=PEST, subject="[SPAM] Rota"))
    strict.once()
    owner.file_on_arrival("INBOX", rescued := alter(junked))
    if pause:
        strict.once()
    owner._expunge(owner._find(junked, "Junk"))
    assert strict.learns() == ["good by drag"]
    assert owner.where(rescued) == "INBOX"
    owner.drag(rescued, "Spam")
    owner.read(rescued)
    assert strict.learns() == ["spam by drag"]
    assert len(strict.lessons(source="drag")) == 1


def test_an_altered_message_is_known_again_after_an_upgrade(owner, strict, make):
    owner.file_on_arrival("Junk", junked := make("pills", sender=PEST))
    strict.once()
    with closing(sqlite3.connect(strict.state_dir / "pat.sqlite3")) as store, store:
        store.execute("UPDATE messages SET gist = NULL")
        store.execute("INSERT OR IGNORE INTO to_reread SELECT id FROM messages")
    strict.once()
    owner.delete(junked)
    owner.file_on_arrival("INBOX", with_tuid(junked))
    assert strict.learns() == ["good by drag"]


def test_a_new_uid_in_the_same_folder_is_no_drag(owner, trained, make):
    junked = trained.puts_in("Junk", make("pills", subject="Changed"))
    owner.drag(junked, "Junk", "append-delete")
    assert trained.learns() == []
    trained.command("undo", "--since", "1h", "--yes")
    assert owner.where(junked) == "INBOX"


@pytest.mark.parametrize("server", [Gmail.case().values[0]], indirect=True)
def test_on_gmail_a_drag_to_the_inbox_that_keeps_the_label_is_a_rescue(owner, sorter):
    with Gmail(owner) as gmail:
        sorter.configure(port=gmail.port, thresholds={"spam": OUT_OF_REACH})
        owner.put_history(junk=gmail.junk)
        sorter.once()
        unsure = owner.receive("pills")
        sorter.once()
        owner.copy(unsure, "INBOX")
        assert sorter.learns() == ["good by drag"]
        assert sorter.learns() == []
        assert gmail.where(unsure) == "INBOX + Unsure"


# Rescues that were not seen


def test_a_rescue_between_two_passes_stays(owner, strict, make):
    owner.file_on_arrival("Junk", message := make("pills", sender=PEST, subject="Quick"))
    owner.drag(message, "INBOX")
    assert strict.sorts(make("work")) == "INBOX"
    assert owner.where(message) == "INBOX"
    assert "rescued" in reason_logged(strict, message)
    assert strict.sorts(make("pills")) == "Junk"


def test_a_rescue_that_its_date_gives_away_spares_no_spam(owner, strict, make):
    owner.put("Junk", message := make("pills", sender=PEST), flags=[], date=ago(minutes=3))
    spam = owner.receive("lottery")
    owner.drag(message, "INBOX")
    strict.once()
    assert [owner.where(message), owner.where(spam)] == ["INBOX", "Junk"]


@pytest.mark.parametrize("folder", ["Junk", "Unsure"])
def test_a_rescue_that_a_back_up_knows_nothing_of_stays(owner, strict, make, tmp_path, folder):
    strict.configure(thresholds={"spam": OUT_OF_REACH})
    shutil.copytree(strict.state_dir, tmp_path / "backup")
    message = strict.puts_in(folder, make("pills", sender=PEST if folder == "Junk" else None))
    owner.drag(message, "INBOX")
    strict.once()
    shutil.rmtree(strict.state_dir)
    shutil.copytree(tmp_path / "backup", strict.state_dir)
    strict.once()
    assert owner.where(message) == "INBOX"


# Keywords


@on_dovecot()
@pytest.mark.parametrize(
    ("folder", "keyword"),
    [("INBOX", "$Junk"), ("INBOX", "Junk"), ("Junk", "$NotJunk"), ("Junk", "NonJunk")],
)
@pytest.mark.parametrize("marked", ["at once", "after it was learned"])
def test_a_keyword_is_never_learned_as_its_opposite(owner, trained, make, folder, keyword, marked):
    def time_passes():
        owner.flag(trained.puts_in("INBOX", make("work")))
        trained.once()

    trained.configure(settle_time=0)
    kind = "pills" if folder == "Junk" else "list"
    owner.read(message := trained.puts_in(folder, make(kind, subject="Marked")))
    if marked != "at once":
        trained.once()
        time_passes()
        assert trained.lessons(subject="Marked")
    owner.add_flag(message, keyword)
    trained.once()
    time_passes()
    assert trained.lessons(subject="Marked") == []
    trained.command("retrain")
    assert trained.lessons(subject="Marked") == []


def test_a_drag_outranks_a_keyword(owner, trained, make):
    owner.add_flag(message := trained.puts_in("INBOX", make("work")), "NonJunk")
    owner.drag(message, "Junk")
    assert trained.learns() == ["spam by drag"]
    owner.read(message)
    assert trained.learns() == []


# Old dates


def test_a_fetchers_mail_is_judged_and_what_is_left_alone_is_logged(owner, trained, make):
    fetched, imported, read = (make("pills", subject=f"Number {n}") for n in range(3))
    owner.put("INBOX", fetched, flags=[], date=ago(hours=2))
    owner.put("INBOX", imported, flags=[], date=ago(days=20))
    owner.put("INBOX", read, flags=[SEEN], date=ago(minutes=1))
    trained.once()
    assert [owner.where(one) for one in (fetched, imported, read)] == ["Junk", "INBOX", "INBOX"]
    assert "import" in reason_logged(trained, imported)
    assert "already read" in reason_logged(trained, read)


def test_the_recent_part_of_an_import_is_left_alone_too(owner, trained, make):
    owner.put("INBOX", *owner.samples.good(5), date=ago(days=20))
    owner.put("INBOX", recent := make("pills"), flags=[], date=ago(hours=2))
    assert trained.sorts(make("lottery")) == "Junk"
    assert owner.where(recent) == "INBOX"
