"""Picking messages out of the log or the lessons by sender and subject."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from mailsorter.errors import UsageError
from mailsorter.store import Store
from mailsorter.store.entries import LogEntry


def search_options[Command: Callable[..., Any]](command: Command) -> Command:
    sender = click.option("--sender", default="", metavar="TEXT", help="Part of the address.")
    subject = click.option("--subject", default="", metavar="TEXT", help="Part of the subject.")
    return sender(subject(command))


@dataclass(frozen=True)
class Search:
    """`what` is a number from the log, a file, or part of a sender or subject."""

    what: str = ""
    sender: str = ""
    subject: str = ""

    def require_something(self) -> Search:
        if not (self.what or self.sender or self.subject):
            raise UsageError("name a message: its number in the log, a file, or words to look for.")
        if (self.sender or self.subject) and (self.what.isdecimal() or self.file):
            raise UsageError("--sender and --subject do not go with a number or a file.")
        return self

    @property
    def file(self) -> Path | None:
        if self.what == "-" or (
            self.what and not self.what.isdecimal() and os.access(self.what, os.F_OK)
        ):
            return Path(self.what)
        if self.what.lower().endswith((".eml", ".mbox")):
            raise UsageError(f"there is no file {self.what}.")
        return None

    def numbered(self, store: Store) -> LogEntry | None:
        return logged(store, int(self.what)) if self.what.isdecimal() else None

    def finds(self, sender: str, subject: str) -> bool:
        sender, subject, what = sender.casefold(), subject.casefold(), self.what.casefold()
        return (
            self.sender.casefold() in sender
            and self.subject.casefold() in subject
            and (what in sender or what in subject)
        )


def logged(store: Store, number: int) -> LogEntry:
    entry = store.log.get(number) if number < 1 << 63 else None
    if entry is None:
        raise UsageError(f"the log has no number {number}. See `mailsorter log --all`.")
    if not entry.key:
        raise UsageError(f"number {number} is not about one message: {entry.deed}.")
    return entry
