"""The filing model, on made-up mail."""

import json
import math
import random
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from mailsorter.demo.samples import Samples
from mailsorter.learning.features import extract
from mailsorter.learning.filing import FilingModel
from mailsorter.learning.filing import model as filing
from mailsorter.learning.filing.mix import USUAL_MIX, Mix
from mailsorter.learning.filing.model import HOUR, REFIT_EVERY, WARM_UP
from mailsorter.learning.lesson import Lesson, Source
from mailsorter.learning.odds import Odds
from mailsorter.mail.folders import INBOX
from mailsorter.policy.verdict import FOLDER_THRESHOLD, Thresholds
from tests.deciding import verdict_on

SHELVES = {"receipt": "Receipts", "list": "Lists/Parser", "personal": INBOX, "work": INBOX}
KIM = "Kim Aalto <kim@kettles.example>"


class Mail:
    """Makes lessons, each an hour after the last."""

    def __init__(self):
        self._samples, self._clock = Samples(), count()

    def features(self, kind, **details):
        return extract(self._samples.make(kind, **details))

    def lesson(self, kind, folder, source=Source.HISTORY, **details):
        hour = next(self._clock)
        features = self.features(kind, **details)
        return Lesson(b"%d" % hour, False, folder, source, hour * HOUR, features)

    def history(self, each):
        return [self.lesson(kind, folder) for _ in range(each) for kind, folder in SHELVES.items()]

    def ends_in(self, model, kind, **details):
        """Where the next ten messages of a kind would go."""
        return {end_of(model, self.features(kind, **details)) for _ in range(10)}


def end_of(model, features):
    return verdict_on(Odds(-9, True, model.odds(features), True), Thresholds()).folder


@pytest.fixture
def mail():
    return Mail()


def fitted(lessons):
    model = FilingModel(lessons)
    model.refit()
    return model


def test_mail_goes_where_its_like_is_kept_and_strangers_stay(mail):
    model = fitted(mail.history(25))
    for kind, folder in (SHELVES | {"german": INBOX, "portuguese": INBOX}).items():
        assert mail.ends_in(model, kind) == {folder}
    assert sum(map(math.exp, model.odds(mail.features("work")).values())) == pytest.approx(1)


def test_mail_is_judged_and_fitted_alike_alone_and_in_batches(mail, monkeypatch):
    lessons = [*mail.history(20), mail.lesson("receipt", "Taxes", Source.DRAG), *mail.history(5)]
    queries = [mail.features(kind) for kind in [*SHELVES, "german"] * 8]
    model = fitted(lessons)
    model.forget(lessons[7].key)
    together = model.odds_of_many(queries)
    monkeypatch.setattr(filing, "AT_ONCE", 1)
    assert together == [pytest.approx(model.odds(one), abs=1e-4) for one in queries]
    assert fitted(lessons).mix.weights == pytest.approx(model.mix.weights, abs=1e-4)


def test_it_waits_for_two_folders_and_enough_mail(mail):
    model = FilingModel()
    assert model.odds(mail.features("work")) == {}
    model.learn(mail.lesson("work", INBOX))
    model.learn(mail.lesson("receipt", None))
    model.learn(replace(mail.lesson("pills", "Receipts"), spam=True))
    assert model.odds(mail.features("work")) == {INBOX: 0}
    assert model.waiting_for() == "mail in two folders"
    for _ in range(WARM_UP - 2):
        model.learn(mail.lesson("receipt", "Receipts"))
    assert model.waiting_for() == "1 more filed message"
    model.learn(mail.lesson("work", INBOX))
    assert model.waiting_for() is None


def test_a_message_with_no_features_is_not_filed(mail):
    nothing = np.empty(0, np.uint32)
    model = fitted([*mail.history(10), replace(mail.lesson("work", "Empty"), features=nothing)])
    assert end_of(model, nothing) == INBOX


@pytest.mark.parametrize("extra", [2, 40], ids=["marked", "compacted"])
def test_forgetting_is_exact_and_order_does_not_matter(mail, extra):
    mistakes = [mail.lesson("receipt", "Wrong", Source.DRAG) for _ in range(extra)]
    lessons = mail.history(10)
    model = FilingModel()
    for lesson in random.Random(0).sample(lessons + mistakes, len(lessons) + extra):
        model.learn(replace(lesson, folder="Elsewhere"))
        model.learn(lesson)
    for lesson in mistakes:
        model.forget(lesson.key)
    model.refit()
    query = mail.features("receipt")
    assert model.odds(query) == pytest.approx(fitted(lessons).odds(query), abs=1e-4)


@pytest.mark.parametrize(("kind", "folder"), [("work", INBOX), ("personal", "Lists/Parser")])
def test_one_drag_stops_wrong_filing_of_a_person_until_the_owner_files_there_again(
    mail, kind, folder
):
    model = fitted(mail.history(25) + [mail.lesson(kind, "Kim", sender=KIM) for _ in range(500)])
    assert mail.ends_in(model, kind, sender=KIM) == {"Kim"}
    for lesson in ((folder, Source.DRAG), (INBOX, Source.SILENCE)):
        model.learn(mail.lesson(kind, *lesson, sender=KIM))
        assert mail.ends_in(model, kind, sender=KIM) == {INBOX}
    assert mail.ends_in(model, "list") == {"Lists/Parser"}
    model.learn(mail.lesson(kind, "Kim", Source.DRAG, sender=KIM))
    assert mail.ends_in(model, kind, sender=KIM) == {"Kim"}


def test_a_new_folder_attracts_a_new_kind_of_mail(mail):
    model = fitted(mail.history(100))
    for _ in range(3):
        model.learn(mail.lesson("german", "Choir", Source.DRAG))
    assert mail.ends_in(model, "german") == {"Choir"}


def test_the_name_of_a_folder_speaks_for_it(mail):
    names = ["Trips/Japan", "Trips/Москва"]
    model = FilingModel([mail.lesson("work", name) for _ in range(10) for name in names])
    message = b"From: someone@elsewhere.example\nSubject: %s\n\n"
    for name, word in zip(names, ["JAPAN", "москва"], strict=True):
        odds = model.odds(extract(message % word.encode()))
        assert max(odds, key=odds.get) == name


def test_it_learns_which_field_the_owner_files_by(mail):
    chance = random.Random(0)

    def by_recipient():
        folder, kind = chance.choice(["Mine", "Theirs"]), chance.choice(["work", "personal"])
        return mail.lesson(kind, folder, headers={"To": f"{folder}@example.org"})

    lessons = [by_recipient() for _ in range(200)]
    model = fitted(lessons)
    assert mail.ends_in(model, "work", headers={"To": "theirs@example.org"}) == {"Theirs"}
    query = by_recipient()
    assert (
        model.odds(query.features)[query.folder]
        > FilingModel(lessons).odds(query.features)[query.folder]
    )
    assert FilingModel(lessons, model.mix).odds(query.features) == model.odds(query.features)


@pytest.mark.parametrize("share", [0.5, 0.8])
def test_a_first_run_is_as_sure_as_the_owner_is_consistent(mail, share):
    chance = random.Random(0)
    folders = chance.choices(["Usual", "Other"], [share, 1 - share], k=400)
    model = fitted([mail.lesson("work", folder) for folder in folders])
    leads = [np.ptp(list(model.odds(mail.features("work")).values())) for _ in range(50)]
    assert np.mean(1 / (1 + np.exp(np.negative(leads)))) == pytest.approx(share, abs=0.07)
    assert np.median(leads) < math.log(FOLDER_THRESHOLD)


def test_history_imported_folder_by_folder_does_not_skew_the_mix(mail):
    imported = sorted(mail.history(60), key=lambda lesson: lesson.folder)
    model = fitted([replace(lesson, date=second) for second, lesson in enumerate(imported)])
    assert model.mix == USUAL_MIX
    assert mail.ends_in(model, "list") == {"Lists/Parser"}


def test_a_refit_falls_due_even_if_every_lesson_comes_in_a_new_process(mail):
    *lessons, last = mail.history(REFIT_EVERY // len(SHELVES))
    model = FilingModel(lessons, USUAL_MIX)
    assert not model.refit_due
    model.learn(last)
    assert model.refit_due
    model.refit()
    assert not model.refit_due


def test_a_mix_survives_storing(mail):
    lessons, query = mail.history(REFIT_EVERY // len(SHELVES)), mail.features("work")
    model = fitted(lessons)
    again = FilingModel(lessons, Mix(*json.loads(json.dumps(model.mix))))
    assert again.mix.leanings
    assert (again.odds(query), again.refit_due) == (model.odds(query), False)


def test_a_packed_model_goes_on_as_the_original_does(mail):
    lessons, query = mail.history(10), mail.features("receipt")
    original = FilingModel(lessons)
    original.forget(lessons[0].key)
    copy = FilingModel()
    copy.unpack(original.packed())
    drag = mail.lesson("receipt", "Taxes", Source.DRAG)
    for model in original, copy:
        model.forget(lessons[4].key)
        model.learn(drag)
    expected = FilingModel([*lessons[1:4], *lessons[5:], drag]).odds(query)
    assert copy.odds(query) == original.odds(query) == pytest.approx(expected)


def test_it_learns_which_folder_takes_the_mail_that_is_like_no_other(mail):
    def one_off(number):
        return extract(b"From: a%d@b%d.example\nSubject: c%d\n\nd%d e%d" % ((number,) * 5))

    lessons = []
    for number in range(50):
        lessons += mail.history(1)
        lessons.append(replace(mail.lesson("work", "Odds and ends"), features=one_off(number)))
    model, stranger = fitted(lessons), mail.features("german")
    leanings = model.mix.leanings_of(found := next(model.judge(model.compare([stranger]))).evidence)
    assert found.folders[leanings.argmax()] == "Odds and ends"
    assert end_of(model, stranger) == INBOX
