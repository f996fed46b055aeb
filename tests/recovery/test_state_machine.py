"""Whatever the owner and the server get up to, in any order, the promises hold."""

from collections import Counter
from contextlib import closing
from itertools import count

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    rule,
    run_state_machine_as_test,
)

from mailsorter import config
from mailsorter.learning.spam import SpamModel
from mailsorter.sorting.learner import Learner
from mailsorter.store import reading
from tests.owner import DRAG_STYLES, Owner, header
from tests.recovery.crashes import crash_at, restart
from tests.servers import Dovecot
from tests.sorter import Sorter

SETTINGS = settings(
    max_examples=12,
    stateful_step_count=30,
    deadline=None,
    database=None,
    phases=[Phase.generate],  # Shrinking against a real server takes minutes.
    suppress_health_check=list(HealthCheck),
)
any_one = st.integers(0, 99)


class Mailbox(RuleBasedStateMachine):
    """The lists decide the verdicts, so that where each message should be is known."""

    def __init__(self, server, folder):
        super().__init__()
        self.owner = Owner(server)
        self.sorter = Sorter(folder, self.owner, block=["pest.example"], allow=["pal.example"])
        self.own_folder = "Projects"
        self.belongs = {}  # message -> folder
        self.seen = set()  # by a whole pass
        self.placed = set()  # by the owner
        self.taught = {}  # message -> whether it should have been learned as spam
        self.last_seen_in = {}
        self.blurred = set()  # what the sorter cannot be sure of, such as a drag during a crash

    @initialize()
    def first_run(self):
        self.owner.create(self.own_folder)
        self.sorter.once()
        self.deliver(True)
        self.deliver(False)

    @rule(spam=st.booleans())
    def deliver(self, spam):
        kind, sender = ("pills", "a@pest.example") if spam else ("work", "b@pal.example")
        subject = f"Message {len(self.belongs)}"
        message = self.owner.receive(kind, sender=sender, subject=subject)
        self.belongs[message] = "Junk" if spam else "INBOX"

    @rule(
        which=any_one,
        to=any_one,
        style=st.sampled_from([None, *DRAG_STYLES[1:]]),
        pause=st.booleans(),
    )
    def drag(self, which, to, style, pause):
        folders = ["INBOX", "Junk", "Unsure", "Trash", "INBOX", "Junk", self.own_folder]
        message, target = self._pick(which), folders[to % len(folders)]
        if message is None or self.owner.where(message) == target:
            return
        if message not in self.seen:
            if target == "INBOX":  # No one could tell that from a delivery.
                return
            pause = False  # A pass could move it from under the owner's hand.
            self.blurred.add(message)
        self.owner.drag(message, target, style, self.sorter.once if pause else lambda: None)
        self.belongs[message] = target
        self.placed.add(message)
        if pause:
            self.blurred |= set(self.belongs) - {message}  # They were seen where they were then.

    @rule(which=any_one)
    def delete(self, which):
        if message := self._pick(which):
            self.owner.delete(message)
            self.belongs[message] = None

    @rule()
    def rename(self):
        old, self.own_folder = self.own_folder, self.own_folder + "+"
        self.owner.rename(old, self.own_folder)
        self.belongs |= {m: self.own_folder for m, folder in self.belongs.items() if folder == old}

    @rule(which=st.integers(0, 3))
    def renumber(self, which):
        folder = ["INBOX", "Junk", "Unsure", self.own_folder][which]
        self.owner.renumber(folder)
        self.owner.create(folder)

    @rule(chance=st.integers(1, 30))
    def crash(self, chance):
        with crash_at(chance):
            self.sorter.once()
        self.blurred |= set(self.belongs)

    @rule()
    def restart(self):
        restart()

    @rule()
    def run_pass(self):
        self.sorter.once()
        live = Counter(
            (message, folder)
            for folder, mail in self.owner.snapshot().items()
            for stored in mail
            for message in self.belongs
            if stored.content.endswith(message) and b"\\Deleted" not in stored.flags
        )
        assert live == Counter(pair for pair in self.belongs.items() if pair[1])
        self.seen |= set(self.belongs)
        self._check_lessons()

    def teardown(self):
        with closing(self.owner):
            self.run_pass()

    def _check_lessons(self):
        lessons = {lesson.subject: bool(lesson.spam) for lesson in self.sorter.lessons()}
        for message, folder in self.belongs.items():
            learned = lessons.get(header(message, "Subject"))
            if message not in self.placed:
                assert learned is None, "it has learned from its own move"
            elif message not in self.blurred:
                before = self.last_seen_in.get(message)
                if folder == "Junk" != before:
                    assert learned is True
                elif folder == "INBOX" and before in ("Junk", "Unsure"):
                    assert learned is False
        self.last_seen_in, self.blurred = dict(self.belongs), set()

        account = config.load(self.sorter.config_file).accounts["pat"]
        with reading(account.store_path) as store:
            in_memory = Learner(account, store).spam
            assert np.array_equal(in_memory.counts, SpamModel(store.lessons.all()).counts)

    def _pick(self, which):
        """After a crash a message can be in two folders until the next pass. Leave that one."""
        present = [message for message, folder in self.belongs.items() if folder]
        message = present[which % len(present)] if present else None
        return message if message and "+ " not in self.owner.where(message) else None


@pytest.mark.parametrize("hide", ["", "MOVE CONDSTORE LIST-STATUS"], ids=["modern", "old"])
def test_mail_is_conserved_and_the_owner_has_the_last_word(hide, start_server, tmp_path):
    server, runs = start_server(Dovecot, hide=hide), count()
    machine = seed(len(hide))(lambda: Mailbox(server, tmp_path / str(next(runs))))
    run_state_machine_as_test(machine, settings=SETTINGS)
