"""Single values about an account."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any


class Fact[Value]:
    """An attribute that lives in the store."""

    def __init__(self, default: Value) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, facts: Facts, owner: type) -> Value:
        row = facts.sql("SELECT value FROM facts WHERE name = ?", (self._name,)).fetchone()
        value: Any = json.loads(row[0]) if row else self._default
        return value  # type: ignore[no-any-return]

    def __set__(self, facts: Facts, value: Value) -> None:
        if value != self.__get__(facts, Facts):
            facts.sql("REPLACE INTO facts VALUES (?, ?)", (self._name, json.dumps(value)))


class Facts:
    # How far the work has got
    last_pass = Fact(0.0)  # when the last finished pass began; 0 until every folder was listed
    seeded = Fact(False)  # whether the first run has learned the mailbox's history
    last_digest = Fact(0.0)
    introduced = Fact(False)  # whether a digest has explained the folders
    unfinished_backlog = Fact(0)  # the number of a clearing that has begun
    # The UIDNEXT and size of each spam or unknown folder when all in it was accounted for, by id
    doubted_counters = Fact[dict[str, list[int]]]({})
    faults = Fact[list[Any]]([])  # the spots at which the server fails
    ignored_labels = Fact[list[str]]([])  # on Gmail, when All Mail was last screened for them
    former_names = Fact[Mapping[str, Sequence[str]]]({})  # of renamed folders, by their paths

    # What silence is judged by
    acts = Fact(0)  # how many things the owner has been seen to do
    last_good_lesson = Fact(0.0)

    # Unread mail is learned in the order of the messages' ids
    unread_done = Fact[int | None](None)  # None until what was already there has been learned
    unread_passed_over = Fact(0)  # the last id that there was when the owner last acted
    unread_acts = Fact(0)  # `acts`, as it was then

    # The model
    revision = Fact("")  # changes with the lessons, so that a cached model knows it is stale
    filing_mix = Fact[list[Any] | None](None)

    # For `status`
    spam_waits_for = Fact[str | None]("its first run")
    filing_waits_for = Fact[str | None]("a pass that finds a file_into folder")
    failure = Fact[str | None](None)
    failing_since = Fact[float | None](None)
    alerted = Fact(False)  # whether `on_failure` has run for this failure
    warnings = Fact[list[str]]([])

    def __init__(self, database: sqlite3.Connection) -> None:
        self.sql = database.execute
