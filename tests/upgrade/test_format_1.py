"""A store that release 0.1.0 wrote, beside the mailbox that it was written from."""

import json

import pytest

from tests.servers import on_dovecot
from tests.sorter import OUT_OF_REACH
from tests.upgrade import scene

pytestmark = on_dovecot()


@pytest.fixture
def past(owner, sorter):
    return scene.recreate(1, owner, sorter)


def taught(sorter):
    return {(one.key, one.spam, one.source) for one in sorter.lessons()}


def test_it_keeps_its_lessons_and_its_log_and_moves_nothing(owner, sorter, past):
    lessons, mail = taught(sorter), owner.snapshot()
    sorter.once()
    assert len(lessons) > 30
    assert taught(sorter) >= lessons
    assert owner.snapshot() == mail
    log = json.loads(sorter.command("log", "--json").stdout)
    assert [one["subject"] for one in log if one["action"] == "moved"] == ["Junked before"]
    assert [one["sender"] for one in log if one["reason"] == "dragged to Junk"] == [scene.EX_FRIEND]


def test_it_sorts_from_its_first_pass(sorter, past, make):
    assert sorter.sorts(make("pills"), make("work")) == ["Junk", "INBOX"]


def test_it_catches_up_on_unread_mail_once(sorter, past):
    assert sorter.learns() == ["good by unread"] * 4
    assert sorter.learns() == []


def test_a_move_from_before_can_be_undone(owner, sorter, past):
    sorter.command("undo", "--since", "2000-01-01", "--yes")
    assert owner.where(past.junked) == "INBOX"


def test_it_keeps_its_trust_and_reads_sent_mail_afresh(sorter, past, make):
    sorter.configure(thresholds={"spam": OUT_OF_REACH, "good": OUT_OF_REACH})
    trusted = scene.FRIEND, scene.ORGANISER, scene.ARCHIVED, scene.TAGGED
    mail = [make("pills", sender=sender) for sender in (*trusted, scene.EX_FRIEND)]
    assert sorter.sorts(*mail) == ["INBOX"] * 4 + ["Unsure"]
