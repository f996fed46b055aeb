"""The first day in an inbox of today: the real daemon on Dovecot, with bogofilter beside it.

The corpus has INBOX.mbox (people), Bulk.mbox (wanted mail from machines), Strangers.mbox (the same,
from sources that are in no history) and Junk.mbox. Its first 60%, without Strangers, is history.
People's mail has been read, and that of one bulk sender in five. Junk holds the newest N spams, and
1 + N/25 older ones lie unread in the inbox. After a first run the rest is delivered, with no drags.

    python -m benchmarks.first_day today-a --spam 200 900
    python -m benchmarks.first_day today-a --unread-spam 0.2 --backlog
    python -m benchmarks.first_day today-a --spam 5 --bulk --no-list-headers
    python -m benchmarks.first_day today-a --spam 5 --bulk mailings --footer
    python -m benchmarks.first_day today-a --settings '{thresholds: {spam: 30}}'
"""

import argparse
import random
import re
import zlib
from collections import Counter
from contextlib import closing
from datetime import timedelta
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks import rig
from benchmarks.accuracy_peers import bogofilter_after
from mailsorter.cli.output import say_table
from mailsorter.mail.files import read_corpus
from mailsorter.mail.headers import Headers
from tests.owner import Owner, ago
from tests.sorter import Sorter
from tests.urgent import URGENT

HISTORY = 0.6
KINDS = {"INBOX": "people", "Bulk": "bulk", "Strangers": "strangers", "Junk": "spam"}
LATER = "Later"
OFTEN_READ = 3  # messages of one sender
FOOTER = b"\r\n-- \r\nTo unsubscribe, see https://lists.example/unsubscribe\r\n"
LIST_HEADER = re.compile(rb"^(list-[a-z-]+|precedence):.*\n([ \t].*\n)*", re.I | re.M)


class Message(NamedTuple):
    kind: str
    raw: bytes
    folder: str = "INBOX"
    read: bool = False


def split(corpus, in_junk, unread_spam):
    """The history, oldest first, and the mail that is then delivered."""
    mail = [Message(KINDS[name], rig.delivered(raw)) for name, raw in read_corpus(corpus, 1 << 30)]
    known = [one for one in mail if one.kind != "strangers"]
    old = [one._replace(read=is_read(one)) for one in known[: int(len(known) * HISTORY)]]
    new = known[len(old) :] + [one for one in mail if one.kind == "strangers"]
    new += [Message("urgent", rig.delivered(one.raw())) for one in URGENT]

    spam = [one for one in old if one.kind == "spam"]
    unread = sum(one.kind == "bulk" and not one.read for one in old)
    missed = round(unread * unread_spam / (1 - unread_spam)) if unread_spam else 1 + in_junk // 25
    places = dict.fromkeys(spam[-in_junk:], "Junk")
    places |= dict.fromkeys(random.Random(1).sample(spam[:-in_junk], missed), "INBOX")
    kept = [one for one in old if one.kind != "spam" or one in places]
    return [one._replace(folder=places.get(one, "INBOX")) for one in kept], new


def is_read(message):
    if message.kind in ("bulk", "strangers"):
        return zlib.crc32(Headers(message.raw).sender.encode()) % 5 == 0
    return message.kind in ("people", "urgent")


def without_list_headers(message):
    head, gap, body = message.raw.partition(b"\r\n\r\n")
    return message._replace(raw=LIST_HEADER.sub(b"", head + gap) + body)


def with_footer(message):
    return message._replace(raw=message.raw + FOOTER) if message.kind == "people" else message


def by_habit(history, new):
    """The new mail, with Bulk split by what the owner does with its sender's mail."""
    read = Counter(Headers(one.raw).sender for one in history if one.read)
    unread = {Headers(one.raw).sender for one in history if not one.read}

    def kind(message):
        if message.kind != "bulk":
            return message.kind
        if not is_read(message):
            is_known = Headers(message.raw).sender in unread
            return "bulk, with unread history" if is_known else "bulk, with no history"
        is_often = read[Headers(message.raw).sender] >= OFTEN_READ
        return f"bulk, read {'at least' if is_often else 'under'} {OFTEN_READ} times"

    return [one._replace(kind=kind(one)) for one in new]


def put_history(owner, history):
    start = ago(days=10) - timedelta(minutes=len(history))
    for folder in ("INBOX", "Junk"):
        dated = (
            {"msg": one.raw, "flags": ["\\Seen"] * one.read, "date": start + timedelta(minutes=n)}
            for n, one in enumerate(history)
            if one.folder == folder
        )
        for batch in batched(dated, 500):
            owner.imap.multiappend(folder, batch)


def folders_after(server, folder, history, new, settings, backlog=False):
    """Where the daemon leaves each message, by its bytes."""
    with closing(Owner(server)) as owner:
        sorter = Sorter(folder, owner, **settings)
        put_history(owner, history)
        sorter.once(*["--backlog"] * backlog)
        rig.fill(owner, "INBOX", [one.raw for one in new], len(new), read=False)
        sorter.once()
        found = [(one.content, name) for name, mail in owner.snapshot().items() for one in mail]
    assert sorted(raw for raw, _ in found) == sorted(one.raw for one in history + new)
    return dict(found)


def say_results(title, mail, folders_by_filter):
    names = {name for folders in folders_by_filter.values() for name in folders}
    columns = ["INBOX", *sorted(names - {"INBOX", "Unsure", "Junk"}), "Unsure", "Junk"]
    rows = []
    for name, folders in folders_by_filter.items():
        found = Counter(zip((one.kind for one in mail), folders, strict=True))
        for kind, total in sorted(Counter(one.kind for one in mail).items()):
            cells = (f"{found[kind, c]} ({found[kind, c] / total:.1%})" for c in columns)
            rows.append([name, f"{total} {kind}", *cells])
    print(f"\n{title}")
    say_table(["filter", "mail", *columns], rows)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--spam", metavar="N", type=int, nargs="+", default=[200])
    parser.add_argument("--unread-spam", type=float, help="spam's share of the unread inbox")
    parser.add_argument("--backlog", action="store_true", help="sort the unread history too")
    parser.add_argument("--bulk", nargs="?", const="unread", help="use Later, with this bulk_takes")
    parser.add_argument("--footer", action="store_true", help="end people's mail as a list does")
    parser.add_argument(
        "--no-list-headers", action="store_true", help="strip List-* and Precedence"
    )
    parser.add_argument(
        "--settings", type=yaml.safe_load, default={}, help="the account's, as YAML"
    )
    asked = parser.parse_args()
    settings = asked.settings | (
        {"bulk_folder": LATER, "bulk_takes": asked.bulk} if asked.bulk else {}
    )

    for in_junk in asked.spam:
        history, new = split(asked.corpus, in_junk, asked.unread_spam)
        if asked.no_list_headers:
            history, new = (list(map(without_list_headers, mail)) for mail in (history, new))
        if asked.footer:
            history, new = (list(map(with_footer, mail)) for mail in (history, new))
        with rig.dovecot() as (server, folder):
            ours = folders_after(server, folder, history, new, settings, asked.backlog)
            results = {"mailsorter": [ours[one.raw] for one in new]}
            if asked.bulk:
                new = by_habit(history, new)
            else:
                taught = [(one.folder, one.raw) for one in history]
                results["bogofilter"] = bogofilter_after(taught, [one.raw for one in new], folder)
        say_results(f"New mail, with {in_junk} spams in Junk", new, results)
        if asked.backlog:
            unread = [one for one in history if one.folder == "INBOX" and not one.read]
            say_results("The backlog", unread, {"mailsorter": [ours[one.raw] for one in unread]})


if __name__ == "__main__":
    main()
