"""Made-up folders and messages, and a way to say in full what a look at one must lead to."""

from dataclasses import replace
from typing import NamedTuple
from unittest import mock

from mailsorter.mail.folders import Flag, Role, Status
from mailsorter.policy.verdict import Outcome
from mailsorter.tracking import table
from mailsorter.tracking.records import (
    Attempt,
    Context,
    Copy,
    Finding,
    Folder,
    Message,
    Move,
    Phase,
    Placer,
    Stage,
    Wait,
)

NOW, ARRIVED, RESTING_SINCE = 1_000_000, 999_000, 999_500


def folder(path, role, **details):
    """UIDs below 3 were there when it was first seen, and 10 is the next."""
    return replace(Folder(hash(path), path, path, role, Status(1, 10), 3), **details)


INBOX, JUNK = folder("INBOX", Role.INBOX), folder("Junk", Role.SPAM)
UNSURE, BILLS = folder("Unsure", Role.UNKNOWN), folder("Bills", Role.FILED)
ARCHIVE, LIMBO = folder("Archive", Role.KEPT), folder("Limbo", Role.KEPT)
TRASH, SENT = folder("Trash", Role.TRASH), folder("Sent", Role.SENT)
ALL = folder("All Mail", Role.ALL_MAIL)


def gone(old):
    return replace(old, gone=True)


def old(where, uid=5, flags=Flag.NONE):
    """A copy that is accounted for."""
    return Copy(where, uid, flags)


def new(where, uid=7, flags=Flag.NONE, at=NOW):
    return Copy(where, uid, flags, at)


def queued(**details):
    return Move(5, Outcome.SPAM, "Junk", entry=1)._replace(**details)


def tried(stage, target=JUNK, *, grew=False, unanswered=0, **details):
    """A move of UID 5. If the target has grown since, its UIDs from 7 on are younger."""
    details.setdefault("taken", stage in (Stage.ACCEPTED, Stage.OVERDUE))
    return queued(
        attempt=Attempt(target, 7 if grew else 10, stage, **details), unanswered=unanswered
    )


class Scene(NamedTuple):
    name: str
    phases: set[Phase]
    copies: list[Copy]
    events: str  # their names, in order
    next: Phase | None  # None if the phase is to stay
    outcome: dict  # all else that is to change
    given: dict  # fields of the message or of the context, or `found` for an event from outside

    def play(self, phase):
        """Returns the message, the step, and the phase and event of each row that was used."""
        given = dict(self.given)
        found: Finding | None = given.pop("found", None)
        context = {name: given.pop(name) for name in Context._fields if name in given}
        message = Message(1, b"key", ARRIVED, phase=phase, copies=tuple(self.copies))
        if phase is not Phase.UNPLACED:
            message = message._replace(place=INBOX, placed_by=Placer.DELIVERY)
        if phase is Phase.RESTING:
            message = message._replace(resting_since=RESTING_SINCE)
        if phase is Phase.TO_FILE:
            message = message._replace(wait=Wait("Bills"))
        if phase in (Phase.MOVING, Phase.UNDOING):
            message = message._replace(move=queued())
        message, context = (
            message._replace(**given),
            Context(NOW, last_pass=NOW)._replace(**context),
        )

        rows, apply = [], table.apply

        def spy(step, found):
            rows.append((step.message.phase, found.happened))
            return apply(step, found)

        with mock.patch.object(table, "apply", spy):
            step = table.advance(message, found, context) if found else table.plan(message, context)
        return message, step, rows


def scene(name, phases, copies, events, next, given=None, **outcome):
    phases = phases if isinstance(phases, set) else {phases}
    return Scene(name, phases, copies, events, next, outcome, given or {})


def changes(before, step):
    """All that the step changes or asks for, but the phase and what goes with it."""
    after, found = step.message, {}

    def compare(old, new, names):
        found.update({n: getattr(new, n) for n in names if getattr(new, n) != getattr(old, n)})

    compare(before, after, ["place", "placed_by", "flags", "forgotten", "before"])
    compare(table.Step(before, NOW), step, ["unlearn", "acted", "tidied", "landed", "look_again"])
    if before.move and after.move:
        compare(before.move, after.move, ["uid", "failures", "unanswered", "stage"])
        if before.move.attempt and after.move.attempt:
            compare(before.move.attempt, after.move.attempt, ["since"])
    if after.wait:
        compare(before.wait or Wait(), after.wait, ["path", "read_since"])
    asked = {
        "lesson": step.lesson and (step.lesson.category, step.lesson.source, step.lesson_date),
        "drag": step.route,
        "expunge": step.leftover and tuple(step.leftover),
        "left_alone": step.left_alone,
        "pending": after.arrivals if after.arrivals != before.arrivals else None,
    }
    found.update({name: value for name, value in asked.items() if value is not None})
    if found.get("pending") == []:  # It is usual for every arrival to be accounted for.
        del found["pending"]
    return found
