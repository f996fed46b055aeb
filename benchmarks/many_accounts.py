"""One daemon with a thousand trained accounts, and twenty deliveries a second.

Each account files into `--folders` folders, and has any further `--settings`, given as YAML:

    python -m benchmarks.many_accounts CORPUS --settings '{bulk_folder: Later}'
"""

import os
import random
import re
import shutil
import sqlite3
import threading
import time
import zlib
from contextlib import closing
from itertools import islice

import yaml

from benchmarks import rig
from mailsorter.mail.headers import Headers
from tests.owner import Owner, ago
from tests.sorter import Sorter, account_of

STARTED = re.compile(r"(\S+): created the folder")


def fill_history(owner, mail, lessons, shelves):
    """A quarter is spam. Good mail is spread over the inbox and the shelves by its sender."""
    places = ["INBOX", *shelves]
    for hours, raw in enumerate(islice(rig.endless(mail, spam=False), lessons * 3 // 4)):
        place = places[zlib.crc32(Headers(raw).sender.encode()) % len(places)]
        owner.imap.append(place, raw, ["\\Seen"], ago(days=10 + hours / 24))
    rig.fill(owner, "Junk", rig.endless(mail, spam=True), lessons // 4)


def new_owner(server, shelves):
    owner = Owner(server)
    for shelf in shelves:
        owner.create(shelf)
    return owner


def trained_store(server, folder, mail, lessons, settings):
    """The lessons of one real first run, which every account then starts from."""
    with closing(new_owner(server, settings["file_into"])) as owner:
        sorter = Sorter(folder / "first", owner, **settings)
        fill_history(owner, mail, lessons, settings["file_into"])
        sorter.process("run", "--once").check_returncode()
    with closing(sqlite3.connect(store := sorter.state_dir / "pat.sqlite3")) as database:
        # A new folder with the name of one that is gone is not learned from again.
        database.executescript(
            "UPDATE folders SET gone = 1, uidvalidity = 0;"
            "DELETE FROM copies; DELETE FROM messages;"
            # These two would be taken for deleted by their owner, and not be made again.
            "DELETE FROM folders WHERE role IN ('unknown', 'bulk')"
        )
    return store


def deliver(owners, messages, asked, daemon):
    """Returns the seconds from each delivery to the daemon's log line of where it ended up."""
    sent, delays, choose = {}, [], random.Random(1)

    def follow_the_log():
        with (daemon.folder / "daemon.log").open(errors="replace") as log:
            while sent is not None:
                if not (line := log.readline()):
                    time.sleep(0.005)
                elif " moved to " in line or " left in " in line:
                    delays.append(time.perf_counter() - sent[line.split()[2].rstrip(":")])

    threading.Thread(target=follow_the_log, daemon=True).start()
    start, order = time.perf_counter(), choose.sample(owners, min(len(owners), asked.deliveries))
    for number, owner in enumerate(order):
        time.sleep(max(start + number / asked.rate - time.perf_counter(), 0))
        sent[owner.user.login] = time.perf_counter()
        owner.connect()
        rig.fill(owner, "INBOX", messages, 1, read=False)
        owner.close()
    rate = len(order) / (time.perf_counter() - start)
    time.sleep(10)
    return rate, len(order), delays


def main():
    asked = rig.arguments(
        __doc__, accounts=1000, lessons=4000, rate=20, deliveries=1000, folders=20, settings="{}"
    )
    shelves = [f"Shelf{number}" for number in range(asked.folders)]
    settings = {"file_into": shelves, **yaml.safe_load(asked.settings)}
    mail = rig.corpus_mail(asked.corpus)
    with rig.dovecot(connections=asked.accounts + 100) as (server, folder):
        store, owners = trained_store(server, folder, mail, asked.lessons, settings), []
        for _ in range(asked.accounts):
            with closing(new_owner(server, shelves)) as owner:
                owners.append(owner)
        sorter = Sorter(folder, owners[0])
        accounts = {owner.user.login: account_of(owner, **settings) for owner in owners}
        sorter.config_file.write_text(yaml.safe_dump({"state_dir": "state", "accounts": accounts}))
        sorter.state_dir.mkdir()
        for name in accounts:
            shutil.copy(store, sorter.state_dir / f"{name}.sqlite3")
        os.sync()  # or the daemon would wait for the copies to reach the disk
        with sorter.daemon("--verbose") as daemon:
            took = rig.wait_for(lambda: len(set(STARTED.findall(daemon.log()))) == len(owners))
            print(f"all logged in after {took:.0f} s", flush=True)
            time.sleep(5)
            before = rig.cpu_of(daemon.process.pid)
            mixed = rig.endless(random.Random(2).sample(mail, len(mail)))
            rate, sent, delays = deliver(owners, mixed, asked, sorter)
            cpu = (rig.cpu_of(daemon.process.pid) - before) / sent
            middle, high = (rig.percentile(delays, share) for share in (0.5, 0.95))
            print(f"{sent} messages at {rate:.1f} a second, {len(delays)} sorted")
            print(f"{cpu * 1000:.0f} ms of CPU for each, polls included")
            print(f"median {middle:.2f} s, 95th percentile {high:.2f} s")
            print(f"at most {rig.megabytes_of(daemon.process, 'VmHWM'):.0f} MB")


if __name__ == "__main__":
    main()
