"""Real mail, an owner who keeps dragging, a daemon that is killed and a server that restarts."""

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
from tests.sorter import Sorter

FOLDERS = ["INBOX", "Junk", "Unsure", "Archive"]


class Saboteur(Proxy):
    """Tells when the daemon has got to a chosen command, so that kills land in mid-pass."""

    def __init__(self, server):
        super().__init__(server, delay=0.002)
        self.commands_left, self.now = 0, threading.Event()

    def on_command(self, command):
        self.commands_left -= 1
        if self.commands_left == 0 or command.name == "IDLE":
            self.now.set()


class Dragger(threading.Thread):
    def __init__(self, owner):
        super().__init__(daemon=True)
        self.owner, self.drags, self.stopping = owner, 0, False

    def run(self):
        choose = random.Random(2)
        while not self.stopping:
            time.sleep(0.1)
            try:
                self._drag(choose, *choose.sample(FOLDERS, 2))
            except (imaplib.IMAP4.error, OSError):
                with suppress(imaplib.IMAP4.error, OSError):
                    self.owner.connect()

    def _drag(self, choose, source, target):
        self.owner.imap.select_folder(source)
        if uids := self.owner.imap.search()[-50:]:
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
    asked = rig.arguments(__doc__, messages=5000, kills=200, restarts=20, hide="")
    choose, mail = random.Random(1), rig.corpus_mail(asked.corpus)
    with (
        rig.dovecot(hide=asked.hide) as (server, folder),
        closing(Owner(server)) as owner,
        Saboteur(server) as proxy,
    ):
        sorter = Sorter(folder, owner, port=proxy.port)
        rig.fill_history(owner, mail, 200)
        sorter.process("run", "--once").check_returncode()
        expected, stream = census(owner), rig.endless(choose.sample(mail, len(mail)))
        dragger = Dragger(Owner(server, owner.user))
        dragger.start()
        for kill in range(1, asked.kills + 1):
            sent = [next(stream) for _ in range(asked.messages // asked.kills)]
            rig.fill(owner, "INBOX", sent, len(sent), read=False)
            expected.update(sent)
            proxy.now.clear()
            proxy.commands_left = choose.randrange(1, 90)
            with sorter.daemon() as daemon:
                proxy.now.wait(30)
                if kill % (asked.kills // asked.restarts) == 0:
                    server.restart()
                    owner.connect()
                time.sleep(choose.random() * 0.004)
                daemon.stop(signal.SIGKILL)
            assert "A fault in mailsorter" not in daemon.log(), daemon.log()
        dragger.stopping = True
        dragger.join()
        sorter.process("run", "--once").check_returncode()
        found = census(owner)
        log = json.loads(sorter.process("log", "--all", "-n0", "--json").stdout)
    print("In the log:", dict(Counter(entry["action"] for entry in log)))
    lost, doubled = (expected - found).total(), (found - expected).total()
    print(f"{expected.total():,} messages, {dragger.drags:,} drags")
    print(f"{lost} lost, {doubled} doubled")
    sys.exit(bool(lost or doubled))


if __name__ == "__main__":
    main()
