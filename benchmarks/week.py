"""A week through the daemon on Dovecot, with `bulk_folder` and an owner who corrects a day late.

The mailbox starts as in `first_day`, and the rest of the corpus comes in seven equal days. Each
evening the owner goes through the mail of the day before. They read what they want in the inbox,
and drag every message that is out of place. The daemon's clock is set to the simulated time.

    python -m benchmarks.week today-a --spam 5
"""

import random
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from unittest.mock import patch

from benchmarks import rig
from benchmarks.first_day import LATER, is_read, put_history, say_results, split
from mailsorter.cli.output import say_table
from tests.owner import Owner
from tests.sorter import Sorter

DAY = 86400
DAYS = 7
DELIVERIES = 4  # in a day
FOLDERS = ("INBOX", LATER, "Unsure", "Junk")
HOMES = {
    "people": "INBOX",
    "urgent": "INBOX",
    "read bulk": "INBOX",
    "unread bulk": LATER,
    "spam": "Junk",
}


class Week:
    def __init__(self, owner, sorter):
        self.owner, self.sorter = owner, sorter
        self.now = time.time() - (DAYS + 1) * DAY
        self.places = {}  # the folder and UID where the daemon left each message, by its stamp
        self._last_uids = dict.fromkeys(FOLDERS, 0)

    def run_pass(self):
        with patch("time.time", lambda: self.now):
            self.sorter.once()

    def deliver(self, mail):
        for batch in parts(mail, DELIVERIES):
            self.now += DAY / DELIVERIES
            date = datetime.fromtimestamp(self.now, UTC)
            self.owner.imap.multiappend("INBOX", [{"msg": one.raw, "date": date} for one in batch])
            self.run_pass()
        self._note_places()

    def correct(self, mail):
        """Returns how many drags each kind needed."""
        drags, imap = Counter(), self.owner.imap
        for one in mail:
            (folder, uid), home = self.places[stamp(one.raw)], HOMES[one.kind]
            imap.select_folder(folder)
            if home == "INBOX":
                imap.add_flags([uid], ["\\Seen"])
            if folder != home:
                imap.move([uid], home)
                drags[one.kind] += 1
                self.run_pass()  # A running daemon sees each drag by itself.
        return drags

    def _note_places(self):
        imap = self.owner.imap
        for folder in FOLDERS:
            imap.select_folder(folder, readonly=True)
            uids = [uid for uid in imap.search() if uid > self._last_uids[folder]]
            self._last_uids[folder] = max(uids, default=self._last_uids[folder])
            for uid, reply in imap.fetch(uids, ["BODY.PEEK[]<0.60>"]).items():
                self.places.setdefault(stamp(reply[b"BODY[]<0>"]), (folder, uid))


def stamp(raw):
    return raw.partition(b"\r\n")[0]


def parts(mail, count):
    return [mail[len(mail) * n // count : len(mail) * (n + 1) // count] for n in range(count)]


def spread(new):
    """Strangers and urgent mail come last in `split`, and here at any time of the week."""
    mail = [one for one in new if one.kind not in ("strangers", "urgent")]
    choose = random.Random(1)
    for one in new[len(mail) :]:
        mail.insert(choose.randrange(len(mail)), one)
    return mail


def as_the_owner_sees(message):
    if message.kind in HOMES:
        return message
    return message._replace(kind="read bulk" if is_read(message) else "unread bulk")


def main():
    asked = rig.arguments(__doc__, spam=5)
    history, new = split(asked.corpus, asked.spam, None)
    new = list(map(as_the_owner_sees, spread(new)))
    days, drags = parts(new, DAYS), []
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner:
        week = Week(owner, Sorter(folder, owner, bulk_folder=LATER))
        put_history(owner, history)
        week.run_pass()
        week.deliver(days[0])
        for yesterday, today in zip(days, [*days[1:], None], strict=True):
            if today:
                week.deliver(today)
            drags.append(week.correct(yesterday))
        assert sum(rig.size_of(owner, name) for name in FOLDERS) == len(history) + len(new)

    print("The drags that each day's mail needed, of its messages")
    rows = []
    for number, (day, needed) in enumerate(zip(days, drags, strict=True), 1):
        came = Counter(one.kind for one in day)
        cells = (f"{needed[kind]} of {came[kind]}" for kind in HOMES)
        rows.append([number, *cells, f"{needed.total()} of {len(day)}"])
    say_table(["day", *HOMES, "all"], rows)
    folders = [week.places[stamp(one.raw)][0] for one in new]
    say_results("Where the daemon put it", new, {"mailsorter": folders})


if __name__ == "__main__":
    main()
