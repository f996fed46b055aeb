"""Real mail, an owner who keeps dragging, kills, restarts, cut links and slow moves.

With `--daemons 2`, two mailsorters race for each message over jittery links.
"""

import imaplib
import json
import random
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress

from benchmarks import rig
from mailsorter.imap.replies import among
from tests.owner import Owner
from tests.servers import Proxy
from tests.sorter import OUT_OF_REACH, Sorter

FOLDERS = ["INBOX", "Junk", "Unsure", "Archive"]
MOST_UIDS = 50_000
SLOW = CUT = 0.1  # the share of moves that are slow, and of those whose link is cut
JITTER = 0.01  # the mean delay of a jittery link, in seconds
LAG, LAGS = 0.5, 0.01  # a long delay, and the share of commands that meet it
# Seconds between drags. Over jittery links, a quick owner leaves the daemons nothing to move.
PAUSE, PAUSE_BESIDE_RIVALS = 0.1, 5


class Saboteur(Proxy):
    """Cuts links, holds moves up, and tells when to kill, so that kills land in mid-pass."""

    def __init__(self, owner, choose, *, jittery):
        super().__init__(owner.server, delay=0.002)
        self._jittery = jittery
        self.commands_left, self.now = 0, threading.Event()
        self.slow_moves, self.harmless = [], True
        self.sent_from_inbox = set()  # the UIDs in its move commands
        self._user, self._choose = owner.user, choose

    def on_command(self, command):
        if self._jittery and not self.harmless:
            lags = self._choose.random() < LAGS
            self.delay = LAG if lags else self._choose.expovariate(1 / JITTER)
        if command.name in ("UID MOVE", "UID COPY"):
            self.sent_from_inbox |= among(range(MOST_UIDS), command.arguments.split()[0])
        self.commands_left -= 1
        if self.commands_left == 0 or command.name == "IDLE":
            self.now.set()

    def _cut_for(self, command):
        chance = 1 if self.harmless else self._choose.random()
        if command.name in ("UID MOVE", "UID COPY") and chance < SLOW:
            # The client's link is cut, and the server carries the command out seconds later.
            self.slow_moves.append(threading.Timer(5 * chance / SLOW, self._carry_out, [command]))
            self.slow_moves[-1].start()
            return "before"
        if chance < (SLOW + CUT if command.name in ("UID MOVE", "UID COPY") else CUT / 20):
            self.cuts += 1
            return self._choose.choice(["before", "after"])
        return None

    def _carry_out(self, command):
        with (
            suppress(imaplib.IMAP4.error, OSError),
            closing(Owner(self.server, self._user)) as late,
        ):
            late.imap.select_folder(command.folder)
            uids, target = command.arguments.decode().split(" ", 1)
            late.imap._imap.uid(command.name.removeprefix("UID "), uids, target.strip('"'))


class Dragger(threading.Thread):
    def __init__(self, owner, choose, pause):
        super().__init__(daemon=True)
        self.pause = pause
        self.owner, self.choose, self.drags, self.stopping = owner, choose, 0, False
        self.busy = threading.Lock()  # A restart in mid-MOVE could double the owner's own drag.

    def run(self):
        choose = self.choose
        while not self.stopping:
            time.sleep(choose.uniform(0, 2 * self.pause))
            try:
                with self.busy:
                    self._drag(choose, *choose.sample(FOLDERS, 2))
            except imaplib.IMAP4.error, OSError:
                with suppress(imaplib.IMAP4.error, OSError):
                    self.owner.connect()

    def _drag(self, choose, source, target):
        self.owner.imap.select_folder(source)
        if uids := self.owner.imap.search("UNDELETED")[-50:]:
            # Dovecot carries out MOVE even when it hides it.
            self.drags += (
                self.owner.imap._imap.uid("MOVE", str(choose.choice(uids)), target)[0] == "OK"
            )


def census(owner):
    """A copy that is flagged as deleted is as good as gone."""
    found = Counter()
    for folder in owner.folders():
        owner.imap.select_folder(folder, readonly=True)
        replies = owner.imap.fetch(owner.imap.search("UNDELETED"), ["BODY.PEEK[]"])
        found.update(reply[b"BODY[]"] for reply in replies.values())
    return found


def deliver(owner, messages):
    rig.fill(owner, "INBOX", messages, len(messages), read=False)


def race(owner, proxies, messages):
    """Each message wakes all the daemons at once."""
    for message in messages:
        for proxy in proxies:
            proxy.now.wait(30)
            proxy.now.clear()
        deliver(owner, [message])


def main():
    asked = rig.arguments(
        __doc__, messages=5000, kills=200, restarts=20, hide="", seed=1, daemons=1
    )
    choose, mail = random.Random(asked.seed), rig.corpus_mail(asked.corpus)
    rivals = asked.daemons > 1
    with ExitStack() as stack:
        server, folder = stack.enter_context(rig.dovecot(hide=asked.hide))
        owner = stack.enter_context(closing(Owner(server)))
        rig.fill_history(owner, mail, 200)
        proxies, sorters = [], []
        for number in range(asked.daemons):
            proxy = Saboteur(owner, random.Random(choose.random()), jittery=rivals)
            proxies.append(stack.enter_context(proxy))
            # Random drags soon leave the model sure of nothing, so all but spam is moved too.
            settings = {"port": proxy.port, "thresholds": {"good": OUT_OF_REACH}}
            sorters.append(Sorter(folder / str(number), owner, **settings))
            sorters[-1].process("run", "--once").check_returncode()
        expected, stream = census(owner), rig.endless(choose.sample(mail, len(mail)))
        pause = PAUSE_BESIDE_RIVALS if rivals else PAUSE
        dragger = Dragger(Owner(server, owner.user), random.Random(choose.random()), pause)
        dragger.start()
        for kill in range(1, asked.kills + 1):
            sent = [next(stream) for _ in range(asked.messages // asked.kills)]
            expected.update(sent)
            for proxy in proxies:
                proxy.harmless, proxy.commands_left = False, 0
                proxy.now.clear()
            if not rivals:
                deliver(owner, sent)
            with ExitStack() as running:
                daemons = [running.enter_context(sorter.daemon()) for sorter in sorters]
                if rivals:
                    race(owner, proxies, sent)
                proxies[0].commands_left = choose.randrange(1, 90)
                proxies[0].now.wait(30)
                if kill % (asked.kills // asked.restarts) == 0:
                    with dragger.busy:
                        server.restart()
                    owner.connect()
                for daemon in daemons:
                    time.sleep(choose.random() * 0.004)
                    daemon.stop(signal.SIGKILL)
                    assert "A fault in mailsorter" not in daemon.log(), daemon.log()
        dragger.stopping = True
        slow_moves = [move for proxy in proxies for move in proxy.slow_moves]
        for thread in [dragger, *slow_moves]:
            thread.join()
        for proxy, sorter in zip(proxies, sorters, strict=True):
            proxy.harmless = True
            sorter.process("run", "--once").check_returncode()
            log = json.loads(sorter.process("log", "--all", "-n0", "--json").stdout)
            print("In the log:", dict(Counter(entry["action"] for entry in log)))
        found = census(owner)
    lost, doubled = (expected - found).total(), (found - expected).total()
    print(f"{expected.total():,} messages, {dragger.drags:,} drags")
    print(f"{len(slow_moves)} slow moves, {sum(proxy.cuts for proxy in proxies)} cut links")
    sent = [proxy.sent_from_inbox for proxy in proxies]
    raced = set.intersection(*sent)
    print(f"{len(set.union(*sent)):,} sent for a move, {len(raced):,} by every daemon")
    print(f"{lost} lost, {doubled} doubled")
    sys.exit(bool(lost) or not raced)  # With no race, it has shown nothing.


if __name__ == "__main__":
    main()
