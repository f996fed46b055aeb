"""The saved models are only a cache: a fresh process must judge as if it had read every lesson."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from mailsorter import config
from mailsorter.learning.features import extract
from mailsorter.learning.spam import SpamModel
from mailsorter.sorting import learner
from mailsorter.store import reading, writing
from mailsorter.store.lessons import Lessons, SavedModels

HISTORY = {"receipt": "Receipts", "list": "Lists", "work": "INBOX", "pills": "Junk"}
ACTS = {
    "a drag back": lambda owner, sorter, taught: owner.drag(taught, "INBOX"),
    "a drag on": lambda owner, sorter, taught: owner.drag(taught, "Receipts"),
    "forget": lambda owner, sorter, taught: sorter.command("forget", "--subject", "Taught"),
}


@pytest.fixture
def filer(owner, sorter, monkeypatch):
    monkeypatch.setattr(learner, "WORTH_SAVING", 1)
    for kind, folder in HISTORY.items():
        owner.put(folder, *owner.samples.many(kind, 12))
    sorter.configure(file_into=["Receipts", "Lists"])
    sorter.once()
    return sorter


def account_of(sorter):
    return config.load(sorter.config_file).accounts["pat"]


def sql(sorter, statement):
    with closing(sqlite3.connect(sorter.state_dir / "pat.sqlite3")) as database, database:
        return database.execute(statement).fetchall()


def odds_in_step(sorter, message):
    """The odds from the saved models, which must be those from the lessons alone."""
    account, found = account_of(sorter), []
    for spoilt in ((Lessons, "each", None), (SavedModels, "get", lambda *_: None)):
        learner._models_of.cache_clear()
        with reading(account.store_path) as store, pytest.MonkeyPatch.context() as patch:
            patch.setattr(*spoilt)
            found.append(learner.Learner(account, store).models)
    saved, built = found
    assert saved.spam.packed() == built.spam.packed()
    assert len(saved.examples) == len(built.examples)
    (odds,), (expected,) = (models.odds([extract(message)]) for models in found)
    assert odds.spam_after_hold == pytest.approx(expected.spam_after_hold)
    assert odds.folders == pytest.approx(expected.folders)
    return odds


@pytest.mark.parametrize("act", ACTS.values(), ids=ACTS)
def test_they_follow_what_the_owner_does(owner, filer, make, monkeypatch, act):
    taught = filer.puts_in("INBOX", make("work", subject="Taught"))
    owner.drag(taught, "Junk")
    with monkeypatch.context() as patch:
        patch.setattr(learner, "UNSAVED", 0)
        filer.once()
    before = odds_in_step(filer, query := make("work"))
    act(owner, filer, taught)
    filer.once()
    assert odds_in_step(filer, query) != before


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE lessons SET folder = 'Lists' WHERE folder = 'Receipts'",
        "UPDATE lessons SET folder = NULL WHERE folder = 'Lists'",
        "UPDATE lessons SET date = 0 WHERE folder = 'Receipts'",
        "UPDATE lessons SET weight = weight + 50 WHERE spam",
        "UPDATE lessons SET spam = NOT spam WHERE folder = 'Lists'",
        "DELETE FROM lessons WHERE folder = 'Lists' OR spam",
    ],
)
def test_they_follow_any_change_to_the_lessons(filer, make, change):
    before = odds_in_step(filer, query := make("receipt"))
    sql(filer, change)
    assert odds_in_step(filer, query) != before


def test_they_follow_a_lesson_that_is_replaced_twice(filer, make):
    with writing(account_of(filer).store_path) as store, store.transaction():
        lesson = next(one for one in store.lessons.each() if one.weight)
        for weight in (7, 0):
            store.lessons.put([(replace(lesson, weight=weight), ("", ""))])
    odds_in_step(filer, make("pills"))


def test_they_are_saved_again_once_many_lessons_have_changed(filer, make):
    sql(filer, "UPDATE lessons SET date = 0")
    assert len(sql(filer, "SELECT 1 FROM changed_lessons")) > learner.UNSAVED
    learner._models_of.cache_clear()
    filer.once()
    assert sql(filer, "SELECT 1 FROM changed_lessons") == []
    odds_in_step(filer, make("receipt"))


def test_they_follow_the_config(filer, make):
    filer.configure(file_into=["Lists"])
    filer.once()
    assert odds_in_step(filer, make("receipt")).folders.keys() == {"INBOX", "Lists"}
    filer.configure(file_into=None)
    filer.once()
    assert odds_in_step(filer, make("receipt")).folders == {}


@pytest.mark.parametrize("most", [65_535, 65_536])
def test_big_counts_are_saved_whole(most):
    model, copy = SpamModel(), SpamModel()
    model.counts[-1] = 7, most
    copy.unpack(model.packed())
    assert np.array_equal(copy.counts, model.counts)


def test_a_lesson_does_not_cost_the_models_in_memory(filer):
    account = account_of(filer)
    with writing(account.store_path) as store, store.transaction():
        teacher = learner.Learner(account, store)
        models = teacher.models
        teacher.teach([(next(one for one in store.lessons.all() if one.weight), ("", ""))])
        assert teacher.models is models
        assert np.array_equal(models.spam.counts, SpamModel(store.lessons.all()).counts)
