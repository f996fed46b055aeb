"""The replay, and the figures that are taken from it."""

import math

import pytest

from mailsorter.demo.samples import Samples
from mailsorter.evaluate import replay as replaying
from mailsorter.evaluate.account import Judged
from mailsorter.evaluate.measures import Band, FirstTime, Sorting, measure, roca_percent
from mailsorter.evaluate.replay import MODELS, replay
from mailsorter.learning import lesson
from mailsorter.learning.odds import Odds
from mailsorter.mail.headers import Headers
from mailsorter.mail.kinds import Mail
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.verdict import Rule, Thresholds

FOLDERS = {"work": "INBOX", "pills": "Junk", "receipt": "Receipts"}


def mailbox(rounds, samples=None):
    samples = samples or Samples()
    return [(folder, samples.make(kind)) for _ in range(rounds) for kind, folder in FOLDERS.items()]


def ends(mail, model="bayes"):
    return [one.destination(Thresholds()) for one in replay(mail, Policy(), model)]


@pytest.mark.parametrize("model", MODELS)
def test_every_model_learns_as_it_goes(model):
    judged = list(replay(mailbox(25), Policy(), model))
    assert [one.best for one in judged[:2]] == ["INBOX", "INBOX"]
    assert [one.best for one in judged[-9:]] == [one.folder for one in judged[-9:]]


@pytest.mark.parametrize("model", MODELS)
def test_a_message_is_judged_before_its_folder_is_known(model):
    mail, last = mailbox(10), Samples(1).make("german")
    one, other = (list(replay([*mail, (to, last)], Policy(), model))[-1] for to in ("Junk", "A"))
    assert (one.odds, one.best) == (other.odds, other.best)


def test_only_settled_senders_move_until_the_models_have_warmed_up():
    judged = list(replay(mailbox(25), Policy()))
    early = {one.verdict(Thresholds()).rule for one in judged[:20]}
    assert early == {Rule.DEFAULT, Rule.SETTLED}
    assert [one.destination(Thresholds()) for one in judged[-3:]] == list(FOLDERS.values())


def test_a_reply_follows_its_thread_but_not_into_junk():
    samples = Samples()
    mail = mailbox(25, samples)
    for folder, kind in (("Receipts", "receipt"), ("Junk", "pills")):
        mail += [
            (folder, samples.make(kind, headers={"Message-ID": f"<{kind}@example.org>"})),
            (folder, samples.make("work", headers={"In-Reply-To": f"<{kind}@example.org>"})),
        ]
    assert ends(mail)[-3] == "Receipts"
    assert ends(mail)[-1] == "INBOX"


def test_the_bound_on_lessons_holds_in_a_replay(monkeypatch):
    unbounded = list(replay(mailbox(30), Policy()))
    for module in (lesson, replaying):
        monkeypatch.setattr(module, "LESSON_LIMIT", 60)
    bounded = list(replay(mailbox(30), Policy()))
    assert [one.odds for one in bounded[:61]] == [one.odds for one in unbounded[:61]]
    assert bounded[61].odds.folders != unbounded[61].odds.folders


def test_good_mail_from_first_time_senders_is_counted_apart():
    samples = Samples()
    mail = mailbox(25, samples)
    mail += [("INBOX", samples.make("pills", sender="new@chemist.example"))]
    mail += [("INBOX", samples.make("work", sender="New+2@chemist.example"))]
    before, after = (measure(list(replay(m, Policy())), Thresholds()) for m in (mail[:-2], mail))
    assert after.first_time == FirstTime(before.first_time.messages + 1, junked=1, unknown=0)


@pytest.mark.parametrize(
    ("statuses", "read"),
    [(["RO", "O", None], [True, False, False]), ([None, None, None], [True, True, True])],
)
def test_status_headers_say_what_was_read(statuses, read):
    mail = [("INBOX", Samples().make("work", headers={"Status": status})) for status in statuses]
    assert [one.read for one in replay(mail, Policy())] == read


@pytest.mark.parametrize(
    ("good", "bad", "expected"),
    [([1, 2], [3], 0), ([3], [1, 2], 100), ([1], [1], 50), ([1, 3], [2, 4], 25), ([1], [], None)],
)
def test_roca_is_how_often_good_outscores_spam(good, bad, expected):
    assert roca_percent(good, bad) == expected


def test_figures_worked_by_hand():
    def judged(folder, spam_odds, best, lead):
        folders = {"INBOX": 0, "Bills": 0} | {best: math.log(lead)}
        odds = Odds(math.log(spam_odds), True, folders, True)
        case = Case(Policy(), Mail(Headers(b"")), odds=odds)
        return Judged(folder, "Junk" if spam_odds > 1 else best, case)

    found = measure(
        [
            judged("Junk", 99, "INBOX", 3),
            judged("Junk", 4, "INBOX", 3),
            judged("Junk", 1 / 99, "Bills", 99),
            judged("INBOX", 99, "INBOX", 3),
            judged("INBOX", 1 / 99, "Bills", 99),
            judged("Bills", 1 / 99, "Bills", 99),
            judged("Bills", 1 / 99, "Bills", 3),
        ],
        Thresholds({"spam": 9, "Bills": 9}),
    )
    assert (found.good, found.spam, found.folders, found.best_guess_right) == (4, 3, 2, 2 / 4)
    assert found.sorting == Sorting(1, 2, 1 / 7, share_filed=2 / 4, filed_right=1 / 3)
    assert found.by_spam_threshold[3].spam_missed == 1
    assert found.by_folder_threshold[1].share_filed == 3 / 4
    assert found.by_folder_threshold[100].filed_right is None
    likely, sure = pytest.approx(0.75), pytest.approx(0.99)
    assert found.filing_calibration == [Band(2, 2, likely, 1), Band(18, 2, sure, 1 / 2)]
    assert found.spam_calibration == [Band(2, 1, pytest.approx(0.8), 1), Band(18, 6, sure, 4 / 6)]


def test_an_owner_who_seldom_looks_has_taught_nothing_until_then():
    mail = [("Junk", raw) for raw in Samples().many("webinar", 6)]
    verdicts = [one.destination(Thresholds()) for one in replay(mail, Policy(), visits=4)]
    assert verdicts == ["INBOX"] * 4 + ["Junk"] * 2
