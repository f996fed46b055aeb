"""A month of `bulk_folder` through the daemon, for four owners who treat bulk mail differently.

Each starts with an empty mailbox, and gets the same mail: ten shops' mailings and ten services'
social notices every other day or so, and each day some notices of a kind that is new to them. They
read those. An owner drags a sender to Later when it is still in the inbox in the last week.

    python -m benchmarks.four_owners services-a
"""

import random
import re
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from unittest.mock import patch

from benchmarks import rig
from benchmarks.first_day import LATER, Message
from benchmarks.notices import of_kinds, read_notices
from benchmarks.week import DAY, stamp
from mailsorter.cli.output import say_table
from mailsorter.demo.samples import Samples
from tests.owner import Owner
from tests.sorter import Sorter

DAYS, LAST_WEEK = 28, 21
SENDERS = 10  # of each kind
URGENT_A_DAY = 2
SEEN = ["\\Seen"]


def ignores(imap, day):
    pass


def reads_and_archives_later(imap, day):
    imap.select_folder(LATER)
    if uids := imap.search():
        imap.add_flags(uids, SEEN)
        imap.move(uids, "Archive")


def marks_all_as_read_weekly(imap, day):
    if day % 7 == 6:
        for folder in "INBOX", LATER:
            imap.select_folder(folder)
            if uids := imap.search("UNSEEN"):
                imap.add_flags(uids, SEEN)


def deletes_unread(imap, day):
    for folder in "INBOX", LATER:
        imap.select_folder(folder)
        if uids := imap.search("UNSEEN"):
            imap.move(uids, "Trash")


OWNERS = ignores, reads_and_archives_later, marks_all_as_read_weekly, deletes_unread


def month_of_mail(notices):
    choose, samples = random.Random(1), Samples()
    templates = choose.sample(
        sorted({notices[one] for one in of_kinds(notices, "Social")}), SENDERS
    )
    social = [[one.raw for one in notices if notices[one] == each] for each in templates]
    # As far as they go, the urgent ones come from the very senders that are ignored.
    urgent = of_kinds(notices, "Urgent")
    urgent.sort(key=lambda one: notices[one][0] not in dict(templates))
    urgent = choose.sample(urgent[: DAYS * URGENT_A_DAY], DAYS * URGENT_A_DAY)
    for day in range(DAYS):
        shops = [f"Shop {name} <news@{name}.example>" for name in "abcdefghij"[:SENDERS]]
        bulk = [samples.make("offer", sender=shop) for shop in shops]
        bulk += [with_new_id(one[day % len(one)], day) for one in social]
        today = [Message("bulk", rig.delivered(raw)) for raw in bulk if choose.random() < 0.5]
        yield today + urgent[day * URGENT_A_DAY : (day + 1) * URGENT_A_DAY]


def with_new_id(raw, day):
    return re.sub(rb"(?im)^Message-ID: <", b"Message-ID: <%d." % day, raw, count=1)


def live(habit, days, server, folder):
    """Counts where the mail went, and the drags."""
    counts, start = Counter(), time.time() - (DAYS + 1) * DAY
    with closing(Owner(server)) as owner:
        owner.create("Archive", "Trash")
        sorter, imap = Sorter(folder, owner, bulk_folder=LATER), owner.imap

        def run_pass(when):
            with patch("time.time", lambda: when):
                sorter.once()

        run_pass(start - 60)
        for number, day in enumerate(days):
            morning = start + number * DAY
            date = datetime.fromtimestamp(morning, UTC)
            imap.multiappend("INBOX", [{"msg": one.raw, "date": date} for one in day])
            run_pass(morning + 60)
            imap.select_folder("INBOX")
            replies = imap.fetch(imap.search()[-len(day) :], ["BODY.PEEK[]<0.60>"])
            in_inbox = {stamp(reply[b"BODY[]<0>"]): uid for uid, reply in replies.items()}
            for one in day:
                uid = in_inbox.get(stamp(one.raw))
                if one.kind == "Urgent":
                    counts["urgent", bool(uid)] += 1
                    imap.add_flags([uid] if uid else [], SEEN)
                elif number >= LAST_WEEK:
                    counts["bulk", bool(uid)] += 1
                    imap.move([uid], LATER) if uid else None
            run_pass(morning + 3600)
            habit(imap, number)
            run_pass(morning + DAY / 2)
    return counts


def main():
    days, rows = list(month_of_mail(read_notices(rig.arguments(__doc__).corpus))), []
    for habit in OWNERS:
        with rig.dovecot() as (server, folder):
            counts = live(habit, days, server, folder)
        taken, dragged = counts["bulk", False], counts["bulk", True]
        hidden = f"{counts['urgent', False]} of {DAYS * URGENT_A_DAY}"
        name = habit.__name__.replace("_", " ")
        rows.append([name, f"{taken} of {taken + dragged}", dragged, hidden])
    say_table(["the owner", "last week's bulk in Later", "drags", "new notices hidden"], rows)


if __name__ == "__main__":
    main()
