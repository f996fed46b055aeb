"""Saved counts are only a cache: a fresh process must score as if it had added up the lessons."""

from dataclasses import replace

import numpy as np
import pytest

from mailsorter import config
from mailsorter.learning.spam import SpamModel
from mailsorter.sorting import learner
from mailsorter.store import reading, writing

CHANGES = {
    "a drag": lambda owner, sorter, taught: owner.drag(owner.receive("webinar"), "Junk"),
    "a drag back": lambda owner, sorter, taught: owner.drag(taught, "INBOX"),
    "forget": lambda owner, sorter, taught: sorter.command("forget", "--subject", "Taught"),
    "retrain": lambda owner, sorter, taught: sorter.command("retrain"),
}


@pytest.fixture(autouse=True)
def always_save(monkeypatch):
    monkeypatch.setattr(learner, "WORTH_SAVING", 1)


def assert_in_step(sorter, *, saved):
    account = config.load(sorter.config_file).accounts["pat"]
    learner._models_of.cache_clear()
    with reading(account.store_path) as store:
        assert store.counts or not saved
        lessons = store.lessons.all()
        loaded, added_up = learner.Learner(account, store).spam, SpamModel(lessons)
    assert np.array_equal(loaded.counts, added_up.counts)
    assert loaded.score(lessons[0].features) == added_up.score(lessons[0].features)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_they_follow_the_lessons(owner, trained, make, change):
    taught = trained.puts_in("INBOX", make("work", subject="Taught"))
    owner.drag(taught, "Junk")
    trained.once()
    assert_in_step(trained, saved=True)
    change(owner, trained, taught)
    assert_in_step(trained, saved=False)
    trained.once()
    assert_in_step(trained, saved=True)


def test_replacing_a_lesson_by_one_with_no_weight_drops_them(trained):
    trained.once()
    with writing(trained.state_dir / "pat.sqlite3") as store, store.transaction():
        lesson = next(store.lessons.weighted())
        store.lessons.put([(replace(lesson, weight=0), ("", ""))])
    assert_in_step(trained, saved=False)


@pytest.mark.parametrize("most", [65_535, 65_536])
def test_big_counts_are_saved_whole(tmp_path, most):
    counts = np.array([[0, most], [7, 1]], np.int32)
    with writing(tmp_path / "pat.sqlite3") as store:
        store.counts.put(counts)
        assert np.array_equal(store.counts.get(), counts)


def test_a_lesson_does_not_cost_the_model_in_memory(owner, trained):
    account = config.load(trained.config_file).accounts["pat"]
    with writing(account.store_path) as store, store.transaction():
        teacher = learner.Learner(account, store)
        model = teacher.spam
        teacher.teach([(next(store.lessons.weighted()), ("", ""))])
        assert teacher.spam is model
        assert np.array_equal(model.counts, SpamModel(store.lessons.all()).counts)
