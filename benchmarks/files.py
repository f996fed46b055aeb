"""`classify` and `train` beside bogofilter and rspamd, and how soon the quick commands answer.

`--parts` picks among files, large, rspamd, accounts and commands.
"""

import os
import re
import shutil
import sys
import time
from collections import Counter
from contextlib import chdir, closing
from pathlib import Path

from benchmarks import rig
from benchmarks.rspamd import rspamd
from mailsorter.mail.addresses import organisation
from mailsorter.mail.files import read_unabridged
from mailsorter.mail.headers import Headers
from mailsorter.policy.verdict import Outcome
from mailsorter.store import writing
from mailsorter.store.log import ENTRY_LIMIT, Action, LogEntry
from tests.owner import Owner
from tests.sorter import Sorter

FOLDERS = 20
SENT = 2000
QUICK_CALLS = [
    "status",
    "log",
    "log --sender nobody",
    "classify one.eml",
    "explain one.eml",
    "train --good one.eml",
    "report",
]


def ours(sorter, *arguments):
    return rig.cost_of(sorter.call(*arguments))


def theirs(*arguments):
    return rig.cost_of(["bogofilter", "-C", "-d", "words", "-M", *arguments])


def write_mboxes(mail):
    with (
        Path("all").open("wb") as everything,
        Path("good").open("wb") as good,
        Path("spam").open("wb") as spam,
    ):
        for number, (is_spam, raw) in enumerate(mail):
            date = time.asctime(time.gmtime(1.7e9 + 60 * number)).encode()
            message = re.sub(rb"\n(>*From )", rb"\n>\1", rig.delivered(raw).replace(b"\r\n", b"\n"))
            for mbox in (everything, spam if is_spam else good):
                mbox.write(b"From - %s\n%s\n\n" % (date, message))


def compare(title, runs, measure, peer_name="bogofilter"):
    """`measure` gives our costs and the peer's. They take turns, so they meet the same noise."""
    own, peer = zip(*(measure() for _ in range(runs)), strict=True)

    def best(what):
        mine, other = (
            min(sum(getattr(cost, what) for cost in run) for run in one) for one in (own, peer)
        )
        return f"{mine:.2f} s, {mine / other:.2f} of {peer_name}'s {other:.2f} s"

    megabytes = max(cost.megabytes for cost in own[0])
    print(f"{title}: CPU {best('cpu')}; wall {best('seconds')}; {megabytes:.0f} MB", flush=True)


def our_training(sorter):
    return [ours(sorter, "train", f"--{kind}", kind) for kind in ("good", "spam")]


def compare_both(title, runs, sorter):
    """`classify` goes by the store as it was found, or by what was trained if that was empty."""
    sorter.state_dir.mkdir(exist_ok=True)
    saved = shutil.copytree(sorter.state_dir, sorter.folder / "saved", dirs_exist_ok=True)

    def restore():
        shutil.rmtree(sorter.state_dir)
        shutil.copytree(saved, sorter.state_dir)

    def train():
        restore()
        shutil.rmtree("words", ignore_errors=True)
        return our_training(sorter), [theirs("-n", "-I", "good"), theirs("-s", "-I", "spam")]

    def classify():
        if any(saved.iterdir()):
            restore()
        return [ours(sorter, "classify", "all")], [theirs("-T", "-I", "all")]

    compare(f"{title}, train", runs, train)
    compare(f"{title}, classify", runs, classify)


def compare_with_rspamd(runs, sorter):
    def messages(mbox):
        return [message.raw for message in read_unabridged(Path(mbox), 1 << 30)]

    with rspamd() as peer:

        def train():
            shutil.rmtree(sorter.state_dir, ignore_errors=True)
            return our_training(sorter), [peer.train(messages("good"), messages("spam"))]

        def classify():
            return [ours(sorter, "classify", "all")], [peer.classify(messages("all"))]

        compare("files alone, train", runs, train, "rspamd")
        compare("files alone, classify", runs, classify, "rspamd")


def fill_mailbox(owner, mail):
    """The busiest senders' mail has folders of its own, and the owner has written to many."""
    good = [(Headers(raw).sender, raw) for is_spam, raw in mail if not is_spam]
    busiest = Counter(organisation(sender) for sender, _ in good).most_common(FOLDERS)
    places = {domain: f"Filed{number}" for number, (domain, _) in enumerate(busiest)}
    folders = {"INBOX": [], "Junk": [raw for is_spam, raw in mail if is_spam], "Sent": []}
    for sender, raw in good:
        folders.setdefault(places.get(organisation(sender), "INBOX"), []).append(raw)
    for number in range(SENT):
        to = good[number % len(good)][0] if number % 10 == 0 else f"{number}@example.net"
        head = f"From: pat@example.org\nTo: {to}\nMessage-ID: <{number}@example.org>"
        folders["Sent"].append(f"{head}\nSubject: Hello\n\nHello.\n".encode())
    for name, raws in folders.items():
        rig.fill(owner, name, map(rig.delivered, raws), len(raws))
    return list(places.values())


def many_rules(amount):
    """None matches, so none ends the search early."""
    kinds = [
        lambda n: {"from": f"shop{n}.example"},
        lambda n: {"from": f"bank{n}.example", "subject": "statement"},
        lambda n: {"to": f"alias{n}@example.org"},
        lambda n: {"list": f"list{n}.example"},
        lambda n: {"subject": f"ticket {n}:"},
    ]
    return [kinds[n % len(kinds)](n) | {"folder": "Filed0"} for n in range(amount)]


def time_rules(sorter, runs):
    for amount in (0, 1000, 10_000):
        sorter.configure(rules=many_rules(amount) or None)
        for call in ("classify all", "classify one.eml", "check"):
            cpu = min(ours(sorter, *call.split()).cpu for _ in range(runs))
            print(f"{amount:,} rules, {call}: {cpu:.2f} s of CPU", flush=True)
    sorter.configure(rules=None)


def time_quick_calls(sorter):
    with writing(sorter.state_dir / "pat.sqlite3") as store, store.transaction():
        for n in range(ENTRY_LIMIT):
            mail = b"%016d" % n, f"{n}@example.com", f"Offer number {n} ends today"
            store.log.add(LogEntry(time.time(), Action.MOVED, *mail, "Junk", "", Outcome.SPAM, 5))
    commands = {call: sorter.call(*call.split()) for call in QUICK_CALLS}
    for call, command in {
        "--help": [sys.executable, "-m", "mailsorter", "--help"],
        **commands,
    }.items():
        cpu = min(rig.cost_of(command).cpu for _ in range(3))
        print(f"{call}: {cpu * 1000:.0f} ms of CPU", flush=True)


def main():
    asked = rig.arguments(__doc__, runs=3, times=10, parts="files,large,rspamd,accounts,commands")
    parts = asked.parts.split(",")
    mail = rig.corpus_mail(asked.corpus)
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner, chdir(folder):
        os.environ.update(rig.as_installed(folder))
        Path("one.eml").write_bytes(mail[0][1])
        for call in "train --good one.eml", "classify one.eml":
            ours(Sorter(folder / "compiling", owner), *call.split())
        write_mboxes(mail)
        if "files" in parts:
            compare_both("files alone", asked.runs, Sorter(folder / "files", owner))
        if "rspamd" in parts:
            compare_with_rspamd(asked.runs, Sorter(folder / "rspamd", owner))
        if "accounts" in parts or "commands" in parts:
            filed = fill_mailbox(owner, mail)
            account = Sorter(folder / "account", owner)
            account.process("run", "--once").check_returncode()
        if "accounts" in parts:
            compare_both("an account", asked.runs, account)
            everything = Sorter(folder / "everything", owner, file_into=filed, bulk_folder="Later")
            everything.process("run", "--once").check_returncode()
            compare_both("filing and bulk", asked.runs, everything)
        if "commands" in parts:
            time_rules(account, asked.runs)
            time_quick_calls(account)
        if "large" in parts:
            write_mboxes(mail * asked.times)
            compare_both(f"{asked.times} times the size", 1, Sorter(folder / "large", owner))


if __name__ == "__main__":
    main()
