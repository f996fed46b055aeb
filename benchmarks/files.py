"""`classify` and `train` beside bogofilter, and how soon the quick commands answer."""

import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path

from benchmarks import rig, todays_mail
from mailsorter.policy.senders import Correspondent
from mailsorter.policy.verdict import Outcome
from mailsorter.store import writing
from mailsorter.store.entries import Action, LogEntry
from mailsorter.store.log import ENTRY_LIMIT

CONFIG = "state_dir: state\naccounts:\n  pat: {host: localhost, username: pat, password: unused}\n"
STORE = Path("state/pat.sqlite3")
QUICK_CALLS = [
    "--help",
    "status",
    "log",
    "log --sender nobody",
    "classify one.eml",
    "explain one.eml",
    "train --good one.eml",
    "report",
]


def ours(*arguments):
    return rig.cost_of([sys.executable, "-m", "mailsorter", *arguments])


def theirs(*arguments):
    return rig.cost_of(["bogofilter", "-C", "-d", "words", "-M", *arguments])


def write_mboxes(mail):
    with (
        Path("all").open("wb") as everything,
        Path("good").open("wb") as good,
        Path("spam").open("wb") as spam,
    ):
        for number, (is_spam, raw) in enumerate(mail):
            date = time.asctime(time.gmtime(todays_mail.FIRST_DATE + 60 * number)).encode()
            message = re.sub(rb"\n(>*From )", rb"\n>\1", rig.delivered(raw).replace(b"\r\n", b"\n"))
            for mbox in (everything, spam if is_spam else good):
                mbox.write(b"From - %s\n%s\n\n" % (date, message))


def learning():
    for made in ("state", "words"):
        shutil.rmtree(made, ignore_errors=True)
    return (
        ours("train", "--good", "good").cpu + ours("train", "--spam", "spam").cpu,
        theirs("-n", "-I", "good").cpu + theirs("-s", "-I", "spam").cpu,
    )


def judging():
    return ours("classify", "all").cpu, theirs("-T", "-I", "all").cpu


def add_sent_mail():
    """From then on, each message is also checked for a reply or a sender who is trusted."""
    with writing(STORE) as store, store.transaction():
        for n in range(2000):
            store.contacts.add_sent(f"<{n}@example.org>")
            store.contacts.put([f"{n}@example.net"], Correspondent(0), replace=True)


def fill_log():
    with writing(STORE) as store, store.transaction():
        for n in range(ENTRY_LIMIT):
            mail = b"%016d" % n, f"{n}@example.com", f"Offer number {n} ends today"
            store.log.add(LogEntry(time.time(), Action.MOVED, *mail, "Junk", "", Outcome.SPAM, 5))


def compare(title, mail, runs):
    def show(job, measure):
        own, peer = map(min, zip(*(measure() for _ in range(runs)), strict=True))
        print(f"{title}, {job}: {own:.2f} s of CPU, {own / peer:.2f} of bogofilter's {peer:.2f} s")

    write_mboxes(mail)
    show("train", learning)
    show("classify", judging)
    add_sent_mail()
    show("classify with sent mail", judging)
    print(f"{title}, classify: {ours('classify', 'all').megabytes:.0f} MB", flush=True)


def time_quick_calls():
    for call in QUICK_CALLS:
        print(f"{call}: {min(ours(*call.split()).seconds for _ in range(5)) * 1000:.0f} ms")


def main():
    asked = rig.arguments(__doc__, messages=10_000, runs=3)
    corpus = rig.corpus_mail(asked.corpus)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("config.yaml").write_text(CONFIG)
        Path("one.eml").write_bytes(corpus[0][1])
        os.environ["MAILSORTER_CONFIG"] = f"{folder}/config.yaml"
        # An installed package is compiled once, and not on every call.
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/compiled"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        ours("classify", "one.eml")

        compare("corpus", islice(cycle(corpus), asked.messages), asked.runs)
        fill_log()
        time_quick_calls()
        compare("today's mail", todays_mail.generate(asked.messages), asked.runs)


if __name__ == "__main__":
    main()
