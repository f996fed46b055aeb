import math
import random
from dataclasses import replace
from itertools import accumulate, count

import numpy as np
import pytest

from mailsorter.learning.features import extract, extract_many
from mailsorter.learning.lesson import LESSON_LIMIT, UNREAD_LIMIT, Lesson, Source, surplus
from mailsorter.learning.models import Models
from mailsorter.learning.odds import Hold, HoldReason, Odds
from mailsorter.learning.spam import WARM_UP, SpamModel
from mailsorter.learning.weighing import interleave, weigh_together
from mailsorter.policy.belief import believes_unread, is_sure_otherwise
from mailsorter.policy.verdict import SPAM_THRESHOLD

JUNKED = math.log(SPAM_THRESHOLD)
ALPHABETS = {
    "latin": ("abcdefghijklmnopqrstuvwxyzçãöü", " "),
    "cyrillic": ("абвгдежзиклмнопрстуфхцчшыэюя", " "),
    "chinese": ([chr(0x4E00 + number) for number in range(1500)], ""),
}
NOTHING = np.empty(0, np.uint32)
_keys = count()


class Mail:
    """Made-up text in which most words are common to both classes."""

    def __init__(self, script="latin"):
        self.chance = random.Random(1)
        letters, self.space = ALPHABETS[script]
        length = 6 if self.space else 2
        words = ["".join(self.chance.choices(letters, k=length)) for _ in range(1500)]
        self.common, self.own = words[:500], (words[500:1000], words[1000:])
        self.zipf = list(accumulate(1 / rank for rank in range(1, 501)))

    def text(self, spam):
        words = self.chance.choices(self.common, cum_weights=self.zipf, k=25)
        words += self.chance.choices(self.own[spam], cum_weights=self.zipf, k=15)
        return self.space.join(self.chance.sample(words, len(words)))

    def features(self, spam, number, start="\n"):
        return extract_many([(start + self.text(spam)).encode() for _ in range(number)])

    def history(self, good, spam):
        return lessons(self.features(False, good), False) + lessons(self.features(True, spam), True)

    def sorted_right(self, model, bar=JUNKED):
        """The share of new good mail that stays in the inbox, and of new spam that is junked."""
        good, spam = (np.array(model.score_many(self.features(s, 200))) for s in (False, True))
        return (good < 0).mean(), (spam > bar).mean()


def lesson(features, spam, source=Source.HISTORY, date=0.0, weight=0):
    return Lesson(b"%d" % next(_keys), spam, None, source, date, features, weight)


def lessons(many, spam):
    return [lesson(features, spam, date=date) for date, features in enumerate(many)]


def trained(history):
    return SpamModel(weigh_together(history))


def models_of(history):
    return Models.of(weigh_together(history))


@pytest.fixture
def mail():
    return Mail()


@pytest.mark.parametrize("script", ALPHABETS)
def test_it_sorts_mail_in_any_script(script):
    mail = Mail(script)
    assert min(mail.sorted_right(trained(mail.history(100, 100)))) > 0.95


def test_it_has_no_opinion_until_it_is_taught(mail):
    assert SpamModel().score_many([*mail.features(True, 1), NOTHING]) == [0, 0]
    assert SpamModel().score_many([]) == weigh_together([]) == []


def test_a_score_does_not_depend_on_the_batch(mail):
    model = trained(mail.history(20, 20))
    batch = [NOTHING, *mail.features(True, 150), NOTHING, *mail.features(False, 2), NOTHING]
    assert model.score_many(batch) == pytest.approx(list(map(model.score, batch)), abs=1e-4)


def test_forgetting_leaves_what_the_other_lessons_would_build(mail):
    model, probes = SpamModel(), mail.features(True, 5)
    learned = [model.learn(one) for one in interleave(mail.history(100, 60))]
    for one in learned[::3]:
        model.forget(one)
    del learned[::3]
    rebuilt = SpamModel(one if one.weight else replace(one, features=NOTHING) for one in learned)
    assert model.counts.any()
    assert np.array_equal(model.counts, rebuilt.counts)
    assert model.score_many(probes) == rebuilt.score_many(probes)


def test_only_a_surprise_has_weight(mail):
    model = trained(mail.history(200, 200))
    [features] = mail.features(True, 1)
    before = model.score(features)
    wrong = model.learn(lesson(features, False))
    assert wrong.weight > 0
    assert wrong.score == pytest.approx(before, abs=1e-3)
    assert model.learn(lesson(features, False)).weight == 0


def test_it_says_what_it_is_waiting_for(mail):
    history = mail.history(WARM_UP, WARM_UP)
    assert trained(history).waiting_for() is None
    assert trained(history[1:]).waiting_for() == "1 more good message"
    assert trained(history[2:-3]).waiting_for() == "2 more good messages and 3 more spam messages"


def test_only_a_warmed_up_model_is_sure(mail):
    [spam] = mail.features(True, 1)
    model = models_of(mail.history(100, 100))
    assert is_sure_otherwise(*model.odds([spam]), spam=False)
    assert not is_sure_otherwise(*model.odds([spam]), spam=True)
    young = models_of(mail.history(WARM_UP - 1, 100))
    assert not is_sure_otherwise(*young.odds([spam]), spam=False)


@pytest.mark.parametrize("was_spam", [False, True])
def test_one_drag_overturns_a_thousand_lessons_and_outlasts_retraining(mail, was_spam):
    start = f"From: news@shop.example\nSubject: This week\n\n{mail.text(was_spam)}\n"
    dragged, following, *earlier = mail.features(was_spam, 1002, start)
    history = weigh_together(mail.history(300, 300) + lessons(earlier, was_spam))
    model = SpamModel(history)
    assert (model.score(following) > 0) == was_spam

    drag = model.learn(lesson(dragged, not was_spam, Source.DRAG))  # older than all the rest
    for taught in (model, trained([drag, *history])):
        assert taught.score(following) < 0 if was_spam else taught.score(following) > JUNKED
        assert min(mail.sorted_right(taught, bar=0)) > 0.85  # and other mail keeps its side


def test_of_two_opposite_drags_the_later_stands(mail):
    first, second, following = mail.features(False, 3, f"\n{mail.text(False) * 3}")
    drags = [lesson(second, False, Source.DRAG, 200), lesson(first, True, Source.DRAG, 20)]
    assert trained(drags + mail.history(100, 100)).score(following) < 0


def test_history_that_bears_one_date_is_interleaved(mail):
    history = [replace(one, date=0) for one in mail.history(200, 100)]
    assert [one.spam for one in interleave(history)[:6]] == [False, True, False] * 2
    assert min(mail.sorted_right(trained(history))) > 0.95


@pytest.mark.parametrize(("good", "spam"), [(5000, 40), (40, 5000)])
def test_lopsided_history_still_sorts(mail, good, spam):
    kept, junked = mail.sorted_right(trained(mail.history(good, spam)))
    assert kept > 0.97
    assert junked > 0.75


def test_mail_that_is_like_nothing_learned_is_not_junked(mail):
    [spam] = mail.features(True, 1)
    model = trained(mail.history(2000, 0) + lessons([spam] * WARM_UP, True))
    assert model.score(spam) > JUNKED > max(model.score_many(Mail("chinese").features(False, 20)))


@pytest.mark.parametrize(("spam", "number"), [(True, 60), (False, 20)])
def test_mislabelled_history_is_given_no_weight(mail, spam, number):
    wrong = [
        lesson(features, not spam, date=mail.chance.randrange(600))
        for features in mail.features(spam, number)
    ]
    weighed = weigh_together(mail.history(600, 600) + wrong)
    weights = {one.key: one.weight for one in weighed}
    assert len(weights) == 1200 + number
    assert sum(weights[one.key] == 0 for one in wrong) > 0.8 * number
    assert min(mail.sorted_right(SpamModel(weighed))) > 0.93


def test_lessons_of_a_family_that_is_no_longer_made_still_count(mail):
    stored = np.append(np.uint32(7), extract(b"\nwatches"))  # No family has the id 0.
    model = SpamModel()
    model.learn(lesson(stored, True))
    assert model.evidence(extract(b"\nwatches")).sum() > 0


def test_old_weak_lessons_make_room_and_drags_go_last():
    many = [lesson(NOTHING, date % 2 == 0, date=date) for date in range(LESSON_LIMIT)]
    drag, strong = lesson(NOTHING, True, Source.DRAG), lesson(NOTHING, True, weight=50)
    assert surplus([drag, strong, *many]) == [one.key for one in many[: LESSON_LIMIT // 10 + 2]]


@pytest.mark.parametrize(("spam", "folder"), [(True, None), (False, "Receipts")])
def test_a_rare_class_or_folder_is_not_starved(spam, folder):
    rare = [replace(one, folder=folder) for one in lessons([NOTHING] * 100, spam)]
    common = [lesson(NOTHING, False, Source.DRAG, 1000 + date) for date in range(LESSON_LIMIT)]
    assert surplus(rare + common) == [one.key for one in common[: LESSON_LIMIT // 10 + 100]]


def test_unread_mail_does_not_crowd_out_older_mail_that_was_read():
    read = lessons([NOTHING] * 4000, False)
    unread = [lesson(NOTHING, False, Source.UNREAD, 5000 + date, 50) for date in range(3000)]
    assert surplus(read + unread) == [one.key for one in unread[:1600]]
    assert not {one.key for one in unread[-UNREAD_LIMIT:]} & set(surplus(read * 2 + unread))


def test_spam_among_unread_mail_is_left_out_and_the_rest_is_learned(mail):
    news = Mail("cyrillic").features(False, 160, "From: news@paper.example\n\n")
    wanted = [lesson(features, False, Source.UNREAD) for features in news]
    spam = [lesson(features, False, Source.UNREAD) for features in mail.features(True, 40)]
    weighed = weigh_together(mail.history(200, 100) + wanted + spam)
    keys = {one.key for one in weighed}
    assert all(one.key in keys for one in wanted)
    assert sum(one.key in keys for one in spam) <= 2
    assert min(mail.sorted_right(SpamModel(weighed))) > 0.95


@pytest.mark.parametrize(
    ("odds", "from_a_stranger", "from_a_recurring_sender"),
    [
        (Odds(-6), True, True),
        (Odds(-1), False, True),  # Missed spam often scores so.
        (Odds(5, hold=Hold(HoldReason.UNLIKE_SPAM, -0.1)), False, True),
        (Odds(5), False, False),
        (Odds(-6, spam_ready=False), False, True),  # All spam stays while it is warming up.
    ],
)
def test_one_unread_message_is_believed_only_if_something_speaks_for_it(
    odds, from_a_stranger, from_a_recurring_sender
):
    assert believes_unread(odds, sender_recurs=False) == from_a_stranger
    assert believes_unread(odds, sender_recurs=True) == from_a_recurring_sender
