"""A few days of a made-up mailbox, and the store that a release made of them.

To make a release's store, unpack its source in a folder and run:

    python -m tests.upgrade.scene FOLDER FORMAT
"""

import lzma
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from mailsorter.demo.samples import Samples
from tests.owner import Owner, ago
from tests.servers import Dovecot
from tests.sorter import Sorter

OWNER = "pat@example.org"
FRIEND, EX_FRIEND, ORGANISER = "robin@friends.example", "ex@friends.example", "org@club.example"
TAGGED, ARCHIVED = "kim+news@friends.example", "lee@friends.example"

FORM, SELLER, SHOP = "Website <form@studio.example>", "max@growth.example", "news@shop.example"
CLUB = "Club <post@club.example>"


def live_through(owner, run_pass, store_format):
    """`run_pass(*junked)` is called for each pass, with the mail that it moved to Junk."""
    samples = Samples(seed=7, to=OWNER)

    def sent(to, sender=OWNER, **headers):
        return samples.make("personal", sender=sender, headers={"To": to, **headers})

    def arrives(kind, **details):
        message = b"Received: by mx.example.org\r\n" + samples.make(kind, **details)
        owner.put("INBOX", message, flags=[], date=ago(seconds=0))
        return message

    owner.put("INBOX", *samples.good(21))
    owner.put("INBOX", *samples.many("newsletter", 4), samples.make("pills"), flags=[])
    owner.put("Junk", *samples.spam(15))
    owner.put("Sent", *map(sent, (FRIEND, EX_FRIEND, ORGANISER, TAGGED)))
    owner.put("Sent", sent(FRIEND, sender=ORGANISER, Sender=OWNER))
    owner.put("Archive", sent(ARCHIVED))
    run_pass()
    junked, pest = arrives("pills", subject="Junked before"), arrives("lottery", sender=EX_FRIEND)
    run_pass(junked)
    owner.drag(pest, "Junk")
    run_pass()
    if store_format >= 2:
        owner.put("INBOX", *(samples.make("offer", sender=SHOP) for _ in range(3)), flags=[])
        pitch = samples.make("work", sender=FORM, headers={"Reply-To": SELLER})
        deleted, minutes = samples.make("work", sender=SELLER), samples.make("work", sender=CLUB)
        owner.put("INBOX", pitch, deleted, minutes)
        run_pass()
        for message, folder in (pitch, "Junk"), (deleted, "Junk"), (minutes, "Later"):
            owner.drag(message, folder)
        run_pass()
        owner.delete(deleted)
        run_pass()
    return SimpleNamespace(junked=junked)


def recreate(store_format, owner, sorter):
    """Give the owner the mailbox, and the sorter the store that the release made of it."""

    def run_pass(*junked):
        owner.create("Unsure", *["Later"] * (store_format >= 2))
        for message in junked:
            owner.drag(message, "Junk")

    past = live_through(owner, run_pass, store_format)
    store = sorter.state_dir / "pat.sqlite3"
    store.parent.mkdir(mode=0o700)
    store.write_bytes(lzma.decompress(file_of(store_format).read_bytes()))
    with closing(sqlite3.connect(store)) as database, database:
        assert database.execute("PRAGMA user_version").fetchone() == (store_format,)
        for name in owner.folders():  # The UIDs are the same again, but not their UIDVALIDITY.
            validity = owner.imap.folder_status(name, "UIDVALIDITY")[b"UIDVALIDITY"]
            query = "UPDATE folders SET uidvalidity = ?, modseq = 0 WHERE name = ?"
            database.execute(query, (validity, name))
    return past


def file_of(store_format):
    return Path(__file__).with_name(f"format-{store_format}.sqlite3.xz")


def main(release, store_format):
    with Dovecot() as server, closing(Owner(server)) as owner, TemporaryDirectory() as folder:
        sorter = Sorter(Path(folder), owner, bulk_folder="Later" if store_format >= 2 else None)

        def run_pass(*junked):
            environment = os.environ | {"PYTHONPATH": release}
            subprocess.run(sorter.call("run", "--once"), cwd=release, env=environment, check=True)
            assert all(owner.where(message) == "Junk" for message in junked)

        live_through(owner, run_pass, store_format)
        store = (sorter.state_dir / "pat.sqlite3").read_bytes()
        file_of(store_format).write_bytes(lzma.compress(store))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
