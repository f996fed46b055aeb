"""A few days of a made-up mailbox, and the store that a release made of them.

To make a release's store, unpack its source in a folder and run:

    python -m tests.upgrade.scene FOLDER tests/upgrade/format-N.sqlite3.xz
"""

import lzma
import os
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


def live_through(owner, run_pass):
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
    return SimpleNamespace(junked=junked)


def main(release, output):
    with Dovecot() as server, closing(Owner(server)) as owner, TemporaryDirectory() as folder:
        sorter = Sorter(Path(folder), owner)

        def run_pass(*junked):
            environment = os.environ | {"PYTHONPATH": release}
            subprocess.run(sorter.call("run", "--once"), cwd=release, env=environment, check=True)
            assert all(owner.where(message) == "Junk" for message in junked)

        live_through(owner, run_pass)
        Path(output).write_bytes(lzma.compress((sorter.state_dir / "pat.sqlite3").read_bytes()))


if __name__ == "__main__":
    main(*sys.argv[1:])
