"""Real mail, an owner who keeps dragging, kills, restarts, cut links and slow moves."""

import imaplib
import json
import random
import signal
import sys
import threading
import time
from collections import Counter
from contextlib import closing, suppress

from benchmarks import rig
from tests.owner import Owner
from tests.servers import Proxy
from tests.sorter import OUT_OF_REACH, Sorter

FOLDERS = ["INBOX", "Junk", "Unsure", "Archive"]
SLOW = CUT = 0.1  # the share of moves that are slow, and of those whose link is cut


class Saboteur(Proxy):
    """Cuts links, holds moves up, and tells when to kill, so that kills land in mid-pass."""

    def __init__(self, owner, choose):
        super().__init__(owner.server, delay=0.002)
        self.commands_left, self.now = 0, threading.Event()
        self.slow_moves, self.harmless = [], True
        self._user, self._choose = owner.user, choose

    def on_command(self, command):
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
            late.imap._imap.uid(command.name.removeprefix("UID "), command.arguments)


class Dragger(threading.Thread):
    def __init__(self, owner, choose):
        super().__init__(daemon=True)
        self.owner, self.choose, self.drags, self.stopping = owner, choose, 0, False
        self.busy = threading.Lock()  # A restart in mid-MOVE could double the owner's own drag.

    def run(self):
        choose = self.choose
        while not self.stopping:
            time.sleep(0.1)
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
    found = Counter()
    for folder in owner.folders():
        owner.imap.select_folder(folder, readonly=True)
        replies = owner.imap.fetch(owner.imap.search(), ["BODY.PEEK[]"])
        found.update(reply[b"BODY[]"] for reply in replies.values())
    return found


def main():
    asked = rig.arguments(__doc__, messages=5000, kills=200, restarts=20, hide="", seed=1)
    choose, mail = random.Random(asked.seed), rig.corpus_mail(asked.corpus)
    with (
        rig.dovecot(hide=asked.hide) as (server, folder),
        closing(Owner(server)) as owner,
        Saboteur(owner, random.Random(choose.random())) as proxy,
    ):
        # Random drags soon leave the model sure of nothing, so all that is not spam is moved too.
        sorter = Sorter(folder, owner, port=proxy.port, thresholds={"good": OUT_OF_REACH})
        rig.fill_history(owner, mail, 200)
        sorter.process("run", "--once").check_returncode()
        expected, stream = census(owner), rig.endless(choose.sample(mail, len(mail)))
        dragger = Dragger(Owner(server, owner.user), random.Random(choose.random()))
        dragger.start()
        proxy.harmless = False
        for kill in range(1, asked.kills + 1):
            sent = [next(stream) for _ in range(asked.messages // asked.kills)]
            rig.fill(owner, "INBOX", sent, len(sent), read=False)
            expected.update(sent)
            proxy.now.clear()
            proxy.commands_left = choose.randrange(1, 90)
            with sorter.daemon() as daemon:
                proxy.now.wait(30)
                if kill % (asked.kills // asked.restarts) == 0:
                    with dragger.busy:
                        server.restart()
                    owner.connect()
                time.sleep(choose.random() * 0.004)
                daemon.stop(signal.SIGKILL)
            assert "A fault in mailsorter" not in daemon.log(), daemon.log()
        dragger.stopping = proxy.harmless = True
        for thread in [dragger, *proxy.slow_moves]:
            thread.join()
        sorter.process("run", "--once").check_returncode()
        found = census(owner)
        log = json.loads(sorter.process("log", "--all", "-n0", "--json").stdout)
    print("In the log:", dict(Counter(entry["action"] for entry in log)))
    lost, doubled = (expected - found).total(), (found - expected).total()
    print(f"{expected.total():,} messages, {dragger.drags:,} drags")
    print(f"{len(proxy.slow_moves)} slow moves, {proxy.cuts} cut links")
    print(f"{lost} lost, {doubled} doubled")
    sys.exit(bool(lost or doubled))


if __name__ == "__main__":
    main()
