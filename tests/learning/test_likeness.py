"""Junk needs a likeness to learned spam."""

import random
from dataclasses import replace

import pytest

from mailsorter.demo.samples import Samples
from mailsorter.learning.features import extract, extract_many
from mailsorter.learning.lesson import Source
from mailsorter.learning.likeness import SpamExamples, outline_of
from mailsorter.learning.odds import HoldReason
from mailsorter.policy.verdict import Outcome, Thresholds
from tests.deciding import verdict_on
from tests.learning.test_spam import JUNKED, Mail, lesson, lessons, models_of
from tests.urgent import URGENT

ENCRYPTED = b"Content-Type: application/pkcs7-mime; smime-type=enveloped-data\r\n\r\nMIAGCSqGSIb3"


def sample_models():
    samples = Samples()
    good, spam = extract_many(samples.good(140)), extract_many(samples.spam(100))
    return models_of(lessons(good, False) + lessons(spam, True))


@pytest.fixture(scope="module")
def models():
    return sample_models()


def outcomes(models, raws):
    return [verdict_on(odds, Thresholds()).outcome for odds in models.odds(extract_many(raws))]


def likeness(examples, features):
    return examples.likenesses([outline_of(features)]).whole.max(initial=0)


def test_mail_is_judged_alike_alone_and_in_a_batch(models):
    samples = Samples(2)
    raws = [*samples.spam(60), *samples.good(20), *(one.raw() for one in URGENT), ENCRYPTED]
    mail = extract_many(random.Random(0).sample(raws, len(raws)))
    alone = [models.odds([features])[0].spam_after_hold for features in mail]
    assert [one.spam_after_hold for one in models.odds(mail)] == pytest.approx(alone, abs=1e-3)


def test_urgent_mail_from_new_senders_is_not_junked_and_most_stays(models):
    found = outcomes(models, [one.raw() for one in URGENT])
    assert Outcome.SPAM not in found
    assert found.count(Outcome.GOOD) >= 0.75 * len(URGENT)


def test_spam_like_what_was_learned_is_not_held_back_whoever_sends_it(models):
    samples = Samples(1)
    spam = [samples.make(kind, sender="new@fresh.example") for kind in ("pills", "chinese")]
    assert [odds.hold for odds in models.odds(extract_many(spam))] == [None, None]
    assert outcomes(models, spam) == [Outcome.SPAM] * 2


@pytest.mark.parametrize(
    ("good", "source", "spams", "outcome"),
    [
        (12, Source.HISTORY, 200, Outcome.UNKNOWN),
        (12, Source.HISTORY, 100, Outcome.SPAM),
        (30, Source.HISTORY, 400, Outcome.SPAM),
        (60, Source.UNREAD, 200, Outcome.UNKNOWN),
        (200, Source.UNREAD, 400, Outcome.SPAM),
    ],
)
def test_it_junks_nothing_while_a_few_good_lessons_are_far_outnumbered(
    good, source, spams, outcome
):
    samples = Samples()
    taught = [
        replace(one, source=source) for one in lessons(extract_many(samples.good(good)), False)
    ]
    models = models_of(taught + lessons(extract_many(samples.spam(spams)), True))
    assert outcomes(models, [samples.make("pills")]) == [outcome]


def verdicts_on_good_mail_in_the_spammers_language(script, program=""):
    home, abroad = Mail(), Mail(script)
    spam = abroad.features(True, 100, f"{program}From: sales@deals.example\n\n")
    models = models_of(home.history(200, 100) + lessons(spam, True))
    good = abroad.features(False, 40, f"{program}From: Li <li@uni.test>\nSubject: Hi\n\n")
    all_odds = models.odds(good)
    assert sum(odds.spam > JUNKED for odds in all_odds) > 20  # by their odds alone
    return [verdict_on(odds, Thresholds()) for odds in all_odds]


@pytest.mark.parametrize("script", ["cyrillic", "chinese"])
def test_good_mail_in_a_language_seen_only_in_spam_stays(script):
    verdicts = verdicts_on_good_mail_in_the_spammers_language(script)
    assert {verdict.outcome for verdict in verdicts} == {Outcome.GOOD}
    assert sum(HoldReason.LANGUAGE in verdict.reason for verdict in verdicts) > 20


@pytest.mark.parametrize("script", ["cyrillic", "chinese"])
def test_nor_is_it_junked_for_coming_from_the_program_that_those_spammers_use(script):
    program = "X-Mailer: Quill Post 6.2 (build 1106)\nX-Priority: 3\n"
    verdicts = verdicts_on_good_mail_in_the_spammers_language(script, program)
    assert sum(verdict.outcome is Outcome.SPAM for verdict in verdicts) <= 1


def test_mail_with_no_text_goes_no_further_than_unknown():
    models = sample_models()
    features = extract(b"From: sales@meds.example\r\nSubject: Miracle cure\r\n" + ENCRYPTED)
    models.learn(lesson(features, True, Source.DRAG))
    verdict = verdict_on(*models.odds([features]), Thresholds())
    assert verdict.outcome is Outcome.UNKNOWN
    assert HoldReason.NO_TEXT in verdict.reason


@pytest.mark.parametrize("urgent", URGENT[::4], ids=lambda one: f"{one.language} {one.kind}")
def test_one_drag_junks_the_same_text_from_another_sender_until_it_is_taken_back(urgent):
    models, again = sample_models(), urgent._replace(sender="Other <a@b.test>").raw()
    before = models.odds([extract(again)])
    drag = models.learn(lesson(extract(urgent.raw()), True, Source.DRAG))
    assert outcomes(models, [again]) == [Outcome.SPAM]
    models.forget(drag)
    assert models.odds([extract(again)]) == before


def test_examples_are_the_same_however_they_were_come_by():
    chance, pool = random.Random(0), extract_many([*Samples().spam(12), b""])
    examples, held = SpamExamples(), []
    for step in range(150):
        if held and chance.random() < 0.3 + step / 400:
            examples.remove(held.pop(chance.randrange(len(held))))
        else:
            held.append(chance.choice(pool))
            examples.add(held[-1:])
        if step % 40 == 0:
            parts, examples = examples.packed(), SpamExamples()
            examples.unpack(parts)
        probe = chance.choice(pool)
        assert len(examples) == len(held)
        assert likeness(examples, probe) == pytest.approx(likeness(SpamExamples(held), probe))


def test_an_old_spam_is_found_behind_many_newer_ones_that_share_parts_of_it():
    words = [f"word{number}" for number in range(60)]
    old = extract(("\n" + " ".join(words)).encode())
    halves = [extract(("\n" + " ".join(half)).encode()) for half in (words[:31], words[30:])]
    assert likeness(SpamExamples([old, *halves * 50]), old) > 0.8
