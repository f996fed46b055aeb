"""A store that release 0.2.0 wrote, beside the mailbox that it was written from."""

import pytest

from tests.servers import on_dovecot
from tests.upgrade import scene
from tests.upgrade.test_format_1 import taught

pytestmark = on_dovecot()


@pytest.fixture(autouse=True)
def past(owner, sorter):
    sorter.configure(bulk_folder="Later")
    return scene.recreate(2, owner, sorter)


def test_it_keeps_its_lessons_and_its_log_and_moves_nothing(owner, sorter):
    lessons, mail = taught(sorter), owner.snapshot()
    sorter.once()
    assert len(lessons) > 30
    assert taught(sorter) >= lessons
    assert owner.snapshot() == mail
    assert "Junked before" in sorter.command("log").stdout


def test_it_keeps_its_habits(sorter, make):
    mail = make("offer", sender=scene.SHOP), make("offer", sender="news@other.example")
    assert sorter.sorts(*mail) == ["Later", "INBOX"]


def test_it_keeps_every_settled_sender(sorter, make):
    mail = make("work", sender=scene.SELLER), make("work", sender=scene.CLUB)
    assert sorter.sorts(*mail) == ["Junk", "Later"]


def test_a_settling_is_narrowed_to_the_sender_of_the_dragged_message(sorter, make):
    authors = scene.SELLER, "client@works.example"
    mail = (make("work", sender=scene.FORM, headers={"Reply-To": one}) for one in authors)
    assert sorter.sorts(*mail) == ["Junk", "INBOX"]
