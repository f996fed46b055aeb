"""The saved filing index is only a cache: it must give the odds that the lessons give."""

import sqlite3
from contextlib import closing

import pytest

from mailsorter import config
from mailsorter.learning.features import extract
from mailsorter.sorting import filing
from mailsorter.sorting.filing import StoredFiling
from mailsorter.store import reading
from mailsorter.store.lessons import Lessons


@pytest.fixture
def filer(owner, sorter):
    for kind, folder in {"receipt": "Receipts", "list": "Lists", "work": "INBOX"}.items():
        owner.put(folder, *owner.samples.many(kind, 12))
    sorter.configure(file_into=["Receipts", "Lists"])
    sorter.once()
    return sorter


def sql(sorter, statement):
    with closing(sqlite3.connect(sorter.state_dir / "pat.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def odds_in_step(sorter, message):
    """The odds from the saved index, which is read without going through the lessons."""
    account, features = config.load(sorter.config_file).accounts["pat"], extract(message)
    with reading(account.store_path) as store:
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr(Lessons, "for_filing")
            odds = StoredFiling(account, store).load().odds(features)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(filing, "TOO_MANY_CHANGES", 0)
            assert odds == pytest.approx(StoredFiling(account, store).load().odds(features))
    return odds


def test_it_follows_a_drag_and_takes_it_back_exactly(owner, filer, make):
    query, message = make("work"), filer.puts_in("INBOX", make("work", subject="Taught"))
    before = odds_in_step(filer, query)
    owner.drag(message, "Receipts")
    filer.once()
    assert odds_in_step(filer, query)["Receipts"] > before["Receipts"]
    filer.command("forget", "--subject", "Taught")
    assert odds_in_step(filer, query) == pytest.approx(before)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE lessons SET folder = 'Lists' WHERE folder = 'Receipts'",
        "UPDATE lessons SET folder = NULL WHERE folder = 'Lists'",
        "UPDATE lessons SET date = 0 WHERE folder = 'Receipts'",
        "DELETE FROM lessons WHERE folder = 'Lists'",
    ],
)
def test_it_follows_any_change_to_the_lessons(filer, make, change):
    before = odds_in_step(filer, query := make("receipt"))
    sql(filer, change)
    assert odds_in_step(filer, query) != before


def test_it_is_saved_again_once_many_lessons_have_changed(filer, make):
    sql(filer, "UPDATE lessons SET date = 0")
    assert len(sql(filer, "SELECT * FROM filing_changes")) > filing.UNSAVED
    filer.once()
    assert sql(filer, "SELECT * FROM filing_changes") == []
    odds_in_step(filer, make("receipt"))


def test_it_follows_the_config(filer, make):
    filer.configure(file_into=["Lists"])
    filer.once()
    assert odds_in_step(filer, make("receipt")).keys() == {"INBOX", "Lists"}
    filer.configure(file_into=None)
    filer.once()
    sql(filer, "UPDATE lessons SET date = 0")
    assert sql(filer, "SELECT 1 FROM filing UNION SELECT 1 FROM filing_changes") == []
