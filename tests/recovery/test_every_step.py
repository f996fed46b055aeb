"""Each scenario is stopped at every step in turn, and must still end as it does unharmed."""

import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing

import pytest

from tests.owner import Owner, ago, header
from tests.recovery.crashes import crash_at, restart
from tests.servers import Dovecot, Proxy
from tests.servers.proxy import WRITES
from tests.sorter import OUT_OF_REACH, Sorter

FOLDERS = {"Junk": r"\Junk", "Trash": r"\Trash"}
ONCE = ("run", "--once")


def first_run(owner, sorter):
    owner.put_history(good=4, spam=3)
    owner.put("Receipts", *owner.samples.many("receipt", 2))
    sorter.configure(file_into=["Receipts"])
    return ONCE, {"learned": 1}


def moves(owner, sorter):
    """To the spam, the unknown and a `file_into` folder, past a message that is flagged deleted."""
    make = owner.samples.make
    owner.put_history(good=15, spam=15)
    owner.put("Receipts", order := make("receipt"))
    owner.put("INBOX", make("work"), flags=[r"\Deleted"])
    sorter.configure(
        file_into=["Receipts"],
        block=["pest.example"],
        allow=["shop.example"],
        thresholds={"spam": OUT_OF_REACH},
    )
    sorter.once()
    cited = {"In-Reply-To": header(order, "Message-ID")}
    owner.put("INBOX", make("work", sender="a@pest.example"), flags=["$Mine"], date=ago(minutes=1))
    owner.deliver(make("pills"), make("receipt", sender="b@shop.example", headers=cited))
    return ONCE, {"moved": 3}


def lessons(owner, sorter):
    """A drag each way, a drag that takes back a lesson, a flag and silence."""
    junked, rescued, again, flagged, quiet = owner.samples.good(5)
    owner.put("INBOX", junked, again, flagged, quiet, flags=[])
    owner.put("Junk", rescued)
    sorter.once()
    owner.drag(again, "Junk")
    owner.read(quiet)
    sorter.once()
    sorter.configure(settle_time=0)
    owner.drag(junked, "Junk", "copy-delete")
    owner.drag(rescued, "INBOX", "append-delete")
    owner.drag(again, "INBOX", "copy-flag")
    owner.flag(flagged)
    return ONCE, {"learned": 5}


def undo(owner, sorter):
    sorter.configure(block=["pest.example"])
    sorter.once()
    sorter.puts_in("Junk", owner.samples.make("work", sender="a@pest.example"))
    return ("undo", "--since", "1h", "--yes"), {"undone": 1}


class Scene:
    """A mailbox and its store, frozen just before the command, to be run again and again."""

    def __init__(self, server, folder, scenario):
        self._server, self._folder = server, folder
        with closing(Owner(server)) as owner:
            self._original = Sorter(folder / "original", owner)
            self.command, expected = scenario(owner, self._original)
            self._mail = _all_mail(owner.snapshot())
        before = _log(self._original)
        self.unharmed = self.run(lambda sorter: None)
        assert Counter(entry[0] for entry in self.unharmed["log"] - before) == expected

    def run(self, harm):
        """Returns how things stand after `harm` has had a go, and the command then runs again."""
        server, user = self._server, self._server.add_user()
        homes = [server.folder / "mail" / one.login for one in (self._original.owner.user, user)]
        subprocess.run(["cp", "-aT", *homes], check=True)
        with closing(Owner(server, user)) as owner:
            sorter = Sorter(self._folder / user.login, owner)
            settings = self._original._config["accounts"]["pat"]
            sorter.configure(**settings | {"username": user.login, "password": user.password})
            if self._original.state_dir.exists():
                shutil.copytree(self._original.state_dir, sorter.state_dir)
            harm(sorter)
            restart()
            if self.command != ONCE:
                sorter.once()
            sorter.command(*self.command)
            folders = owner.snapshot()
        assert _all_mail(folders) == self._mail
        return {
            "folders": {name: Counter(mail) for name, mail in folders.items()},
            "lessons": [(one.key, one.spam, one.folder, one.source) for one in sorter.lessons()],
            "log": _log(sorter),
        }


@pytest.fixture(params=["", "MOVE"], ids=["MOVE", "UIDPLUS"])
def server(request, start_server):
    return start_server(Dovecot, hide=request.param, folders=FOLDERS)


@pytest.fixture(params=[first_run, moves, lessons, undo])
def scene(request, server, tmp_path):
    return Scene(server, tmp_path, request.param)


def test_a_crash_before_and_after_every_commit_and_write(scene):
    fuses = []

    def crash(sorter):
        with crash_at(len(fuses) + 1) as fuse:
            fuses.append(fuse)
            sorter.command(*scene.command)

    while not fuses or fuses[-1].blown:
        assert scene.run(crash) == scene.unharmed, f"crash {len(fuses)}"
    assert len(fuses) > 10


def test_a_cut_at_every_command(scene, server):
    """A read that is cut before it is sent is no different from one that is cut after."""
    with Proxy(server) as proxy:

        def through_proxy(sorter):
            sorter.configure(port=proxy.port)
            sorter.command(*scene.command, exit_code=None)
            sorter.configure(port=server.port)

        scene.run(through_proxy)
        commands = list(enumerate(proxy.commands, 1))
        cuts = [(proxy.cut_after, number) for number, _ in commands]
        cuts += [(proxy.cut_before, number) for number, one in commands if one.name in WRITES]
        for cut, number in cuts:
            cut(number)
            assert scene.run(through_proxy) == scene.unharmed, (cut.__name__, commands[number - 1])
        assert proxy.cuts == len(cuts)


def _all_mail(snapshot):
    """The bytes, flags and date of every message, wherever it is."""
    return Counter(message for folder in snapshot.values() for message in folder)


def _log(sorter):
    if not (store := sorter.state_dir / "pat.sqlite3").exists():
        return Counter()
    with closing(sqlite3.connect(store)) as database:
        return Counter(database.execute("SELECT action, key, folder FROM events"))
