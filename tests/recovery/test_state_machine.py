"""Whatever the owner and the server get up to, in any order, the promises hold."""

import re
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
from mailsorter.tracking.crowds import MANY
from tests.owner import DRAG_STYLES, Owner, ago, header
from tests.recovery.crashes import crash_at, restart
from tests.servers import Dovecot
from tests.sorter import Sorter

SETTINGS = settings(
    max_examples=6,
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
        self.came_and_went = False  # whether mail may have passed unseen through Junk or Unsure
        self.moved = set()  # by the owner, since the last whole pass
        self.crowd_in = "Projects of old"  # where the mail is that only ever moves together

    @initialize()
    def first_run(self):
        self.owner.create(self.own_folder)
        crowd = (b"Subject: Crowd\r\nMessage-ID: <%d@crowd>\r\n\r\n" % n for n in range(MANY))
        self.owner.put(self.crowd_in, *crowd)
        self.sorter.once()
        self.deliver(True)
        self.deliver(False)

    @rule(spam=st.booleans(), fetched=st.booleans())
    def deliver(self, spam, fetched=False):
        kind, sender = ("pills", "a@pest.example") if spam else ("work", "b@pal.example")
        subject = f"Message {len(self.belongs)}"
        message = self.owner.samples.make(kind, sender=sender, subject=subject)
        if fetched:  # It has no Received header, so its size is part of its fingerprint.
            self.owner.put("INBOX", message, flags=[], date=ago(minutes=1))
        else:
            self.owner.deliver(message)
        self.belongs[message] = "Junk" if spam else "INBOX"

    @rule(
        which=any_one,
        to=any_one,
        style=st.sampled_from([None, "sync", *DRAG_STYLES[1:]]),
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
        self._leaves(message)
        between = self.sorter.once if pause else lambda: None
        if style == "sync":
            self._sync(message, target, between)
        else:
            self.owner.drag(message, target, style, between)
        self.belongs[message] = target
        self.placed.add(message)
        if pause:
            self.blurred |= set(self.belongs) - {message}  # They were seen where they were then.

    @rule(which=any_one)
    def delete(self, which):
        if message := self._pick(which):
            self._leaves(message)
            self.owner.delete(message)
            self.belongs[message] = None

    @rule()
    def purge(self):
        """Junk is emptied on a server that keeps deleted mail in a folder."""
        self.run_pass()
        junked = [message for message, folder in self.belongs.items() if folder == "Junk"]
        if len(junked) > 1 and self.crowd_in != "Junk":
            for message in junked:
                self.owner.drag(message, "Limbo")
            self.belongs |= dict.fromkeys(junked, "Limbo")
            assert self.sorter.learns() == []

    @rule(chance=st.none() | st.integers(1, 12))
    def tidy(self, chance):
        """The crowd goes to Junk, or back."""
        self.run_pass()
        target = "Projects of old" if self.crowd_in == "Junk" else "Junk"
        imap = self.owner._select(self.crowd_in)
        uids = imap.search(["SUBJECT", "Crowd"])
        imap.copy(uids, self.owner._name(target))
        imap.delete_messages(uids)
        imap.expunge(uids)
        self.crowd_in = target
        if chance:
            self.crash(chance)
        self.run_pass()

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
        for message in self.belongs.keys() - self.seen - self.placed:
            if self.came_and_went and self.owner.where(message) == "INBOX":  # maybe a rescue
                self.belongs[message] = "INBOX"
        self.came_and_went, self.moved = False, set()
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
        crowd = Counter((one.spam, one.source) for one in self.sorter.lessons(subject="Crowd"))
        assert crowd == {(self.crowd_in == "Junk", "history"): MANY}
        self.last_seen_in, self.blurred = dict(self.belongs), set()

        account = config.load(self.sorter.config_file).accounts["pat"]
        with reading(account.store_path) as store:
            in_memory = Learner(account, store).spam
            assert np.array_equal(in_memory.counts, SpamModel(store.lessons.all()).counts)

    def _leaves(self, message):
        folder = self.owner.where(message)
        seen_there = self.last_seen_in.get(message) == folder and message not in self.moved
        self.came_and_went |= folder in ("Junk", "Unsure") and not seen_there
        self.moved.add(message)

    def _sync(self, message, target, between):
        """As mbsync moves mail: it appends a copy with a header added, and deletes the old one."""
        source = self.owner._find(message)
        content, flags, date = source.stored
        content = re.sub(rb"\AX-TUID: .*\n", b"", content)
        tuid = b"X-TUID: %d\r\n" % 10 ** (source.uid % 9)
        self.owner.put(target, tuid + content, flags=list(flags), date=date)
        between()
        self.owner._expunge(source)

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
