"""The real daemon, from an empty mailbox, with an owner who fixes 70% of mistakes a day late.

A day is a hundred messages and lasts a few seconds. The owner reads 60% of the good mail.
"""

import random
import re
import time
from collections import Counter
from contextlib import closing
from itertools import batched

from benchmarks import rig
from tests.owner import Owner
from tests.servers import Proxy
from tests.sorter import Sorter

FOLDERS = ("INBOX", "Junk", "Unsure")
STAMP = re.compile(rb"mx.example.org id (\d+)")


def newcomers(owner, folder, truth):
    """The UID of each of the day's messages in this folder, and whether it is spam."""
    owner.imap.select_folder(folder)
    replies = owner.imap.fetch(owner.imap.search()[-300:], ["BODY.PEEK[]<0.60>"])
    stamps = {uid: STAMP.search(reply[b"BODY[]<0>"])[1] for uid, reply in replies.items()}
    return {uid: truth[stamp] for uid, stamp in stamps.items() if stamp in truth}


def look_through(owner, found, choose):
    for folder, mail in found.items():
        owner.imap.select_folder(folder)
        for uid, spam in mail.items():
            if not spam and choose.random() < 0.6:
                owner.imap.add_flags([uid], ["\\Seen"])
            if folder != (right := "Junk" if spam else "INBOX") and choose.random() < 0.7:
                owner.imap.move([uid], right)


def main():
    asked = rig.arguments(__doc__, day=2.0)
    mail, choose = rig.corpus_mail(asked.corpus), random.Random(1)
    halves, yesterday = [Counter(), Counter()], {}
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner, Proxy(server) as proxy:
        sorter = Sorter(folder, owner, port=proxy.port, settle_time=2 * asked.day)
        with sorter.daemon():
            rig.wait_for(proxy.idling)
            for number, day in enumerate(batched(mail, 100)):
                evening = time.monotonic() + asked.day
                delivered = {rig.delivered(raw): spam for spam, raw in day}
                truth = {STAMP.search(raw)[1]: spam for raw, spam in delivered.items()}
                proxy.reset_counts()
                rig.fill(owner, "INBOX", delivered, len(day), read=False)
                rig.wait_for(lambda: proxy.count("UID FETCH") and proxy.idling())
                today = {name: newcomers(owner, name, truth) for name in FOLDERS}
                half = halves[number * 200 >= len(mail)]
                half.update((spam, name) for name in FOLDERS for spam in today[name].values())
                look_through(owner, yesterday, choose)
                yesterday = today
                time.sleep(max(evening - time.monotonic(), 0.7))
                rig.wait_for(proxy.idling)
    for title, half in zip(("first", "second"), halves, strict=True):
        wrong = half.total() - half[True, "Junk"] - half[False, "INBOX"]
        print(f"{title} half: {wrong / half.total():.1%} of {half.total():,} misplaced")
        for spam in (True, False):
            print(f"  {'spam' if spam else 'good'}:", {name: half[spam, name] for name in FOLDERS})


if __name__ == "__main__":
    main()
