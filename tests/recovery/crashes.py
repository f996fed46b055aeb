"""Make a command die just before or just after any one commit or IMAP write."""

import sqlite3
from contextlib import contextmanager, suppress
from functools import partial
from unittest import mock

from mailsorter.imap.session import Session
from mailsorter.sorting import learner


class Crash(BaseException):
    pass


class Fuse:
    """Blows at its Nth chance, and from then on lets nothing be written."""

    def __init__(self, chances):
        self.left = chances

    @property
    def blown(self):
        return self.left <= 0

    def around(self, write):
        self._burn()
        result = write()
        self._burn()
        return result

    def _burn(self):
        self.left -= 1
        if self.blown:
            raise Crash


def restart():
    """Lose what a process keeps in memory between passes."""
    learner._models_of.cache_clear()


@contextmanager
def crash_at(chance):
    fuse = Fuse(chance)

    class Connection(sqlite3.Connection):
        def execute(self, statement, *values):
            run = partial(super().execute, statement, *values)
            writes = statement.split(maxsplit=1)[:1] in (
                ["INSERT"],
                ["REPLACE"],
                ["UPDATE"],
                ["DELETE"],
            )
            return fuse.around(run) if writes and not self.in_transaction else run()

        def __exit__(self, error, *details):
            leave = partial(super().__exit__, error, *details)
            return leave() if error else fuse.around(leave)

    write = Session._write
    with (
        mock.patch("sqlite3.connect", partial(sqlite3.connect, factory=Connection)),
        mock.patch.object(Session, "_write", lambda *call: fuse.around(partial(write, *call))),
        suppress(Crash),
    ):
        yield fuse
    restart()
