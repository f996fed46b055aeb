"""`run --once --backlog --with-read` on Dovecot.

With a corpus of good mail and spam, a big read inbox is cleared by a rule for list mail. One
message in fifty is flagged. The run is killed half-way, run again, and undone.

With a corpus of folders, the older part is filed, and the rest lies read in the inbox.

    python -m benchmarks.clearing spamassassin --messages 20000
    python -m benchmarks.clearing enron-beck-s --filed 0.7
"""

import shlex
import subprocess
from collections import Counter
from contextlib import closing
from datetime import timedelta
from itertools import batched, islice

from benchmarks import rig
from benchmarks.week import stamp
from mailsorter.mail.files import read_corpus
from tests.owner import Owner, ago
from tests.sorter import Sorter

CLEAR = "run", "--once", "--backlog", "--with-read"


def put(owner, folder, mail):
    """Each is a message, its flags and its date."""
    owner.create(folder)
    for batch in batched(mail, 500):
        fields = [{"msg": raw, "flags": flags, "date": date} for raw, flags, date in batch]
        owner.imap.multiappend(folder, fields)


def contents(owner, folder):
    """The stamp and the flags of each message."""
    uidnext = owner.imap.select_folder(folder, readonly=True)[b"UIDNEXT"]
    return Counter(
        (stamp(reply[b"BODY[]<0>"]), frozenset(reply[b"FLAGS"]) - {b"\\Recent"})
        for low in range(1, uidnext, 5000)
        if (uids := owner.imap.search(["UID", f"{low}:{low + 4999}"]))
        for reply in owner.imap.fetch(uids, ["BODY.PEEK[]<0.60>", "FLAGS"]).values()
    )


def timed(sorter, what, *call):
    cost = rig.cost_of(sorter.call(*call))
    print(f"{what}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB", flush=True)


def clear_and_undo(owner, sorter, mail, amount):
    date, messages = ago(days=10), enumerate(islice(rig.endless(mail), amount))
    flags = ["\\Seen"], ["\\Seen", "\\Flagged"]
    put(owner, "INBOX", ((raw, flags[n % 50 == 0], date) for n, raw in messages))
    rig.fill(owner, "Junk", rig.endless(mail, spam=True), 1000)
    owner.create("Lists")
    sorter.configure(rules=[{"header": {"List-Id": "."}, "folder": "Lists"}])
    timed(sorter, "the first run", "run", "--once")
    before, lessons = contents(owner, "INBOX"), sorter.lessons()
    timed(sorter, "the dry run", *CLEAR, "--dry-run")

    with subprocess.Popen(sorter.call(*CLEAR), stderr=subprocess.DEVNULL) as first:
        rig.wait_for(lambda: rig.size_of(owner, "Lists") or first.poll() is not None)
        first.kill()
    print(f"killed with {rig.size_of(owner, 'Lists'):,} moved")
    with (sorter.folder / "said").open("w+") as said:
        cost = rig.cost_of(sorter.call(*CLEAR), stdout=said)
        said.seek(0)
        *_, undo_line = said.read().splitlines()
    moved = contents(owner, "Lists")
    print(f"the run: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB, {moved.total():,} moved")
    assert moved + contents(owner, "INBOX") == before
    assert not any(b"\\Flagged" in flags for _, flags in moved)

    timed(sorter, "the undo", *shlex.split(undo_line)[1:])
    sorter.once()
    assert contents(owner, "INBOX") == before
    assert sorter.lessons() == lessons


def file_the_rest(owner, sorter, mail, share):
    start, cut = ago(days=10, hours=len(mail)), int(len(mail) * share)
    mail = [(f"Filed/{name}", rig.delivered(raw)) for name, raw in mail]
    places = [home if n < cut else "INBOX" for n, (home, _) in enumerate(mail)]
    for folder in set(places):
        chosen = (n for n, place in enumerate(places) if place == folder)
        put(owner, folder, ((mail[n][1], ["\\Seen"], start + timedelta(hours=n)) for n in chosen))
    sorter.configure(file_into=["Filed/*"])
    timed(sorter, "the run", *CLEAR)
    homes = {stamp(raw): home for home, raw in mail[cut:]}
    filed = [
        homes[name] == folder
        for folder in set(places) - {"INBOX"}
        for name, _ in contents(owner, folder)
        if name in homes
    ]
    print(f"{len(filed):,} of {len(homes):,} filed, {sum(filed) / max(len(filed), 1):.1%} rightly")


def main():
    asked = rig.arguments(__doc__, messages=20_000, filed=0.0)
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner:
        sorter = Sorter(folder, owner)
        if asked.filed:
            file_the_rest(owner, sorter, read_corpus(asked.corpus, 1 << 30), asked.filed)
        else:
            clear_and_undo(owner, sorter, rig.corpus_mail(asked.corpus), asked.messages)


if __name__ == "__main__":
    main()
