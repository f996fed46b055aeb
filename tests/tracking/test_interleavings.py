"""Two mailsorters and an owner act on one message, on a server without MOVE, in every order.

`tracking` makes every decision. This file plays the server and the owner, and does the I/O of
`sorting` one command at a time. States that are alike are explored once.
"""

from collections import deque
from typing import NamedTuple

import pytest

from mailsorter.mail.folders import Flag, Role, Status
from mailsorter.policy.verdict import Outcome
from mailsorter.tracking import moves, table
from mailsorter.tracking.effects import Leftover, Step
from mailsorter.tracking.records import (
    Attempt,
    Context,
    Copy,
    Finding,
    Folder,
    Happened,
    Message,
    Move,
    Phase,
    Stage,
)
from mailsorter.tracking.table import advance, plan

NOW = 1000
# Each copy uses up a UID, and each expunge a copy. So a bound on the UIDs bounds the writes.
MOST_UIDS = 12
ROLES = {"Junk": Role.SPAM, "Later": Role.BULK, "INBOX": Role.INBOX}  # in the order of a look
FOLDERS = {
    name: Folder(number, name, name, role, Status(1), first_uidnext=1)
    for number, (name, role) in enumerate(ROLES.items())
}


class Server(NamedTuple):
    mail: frozenset = frozenset()  # the folder, UID and flags of each copy
    used: frozendict = frozendict.fromkeys(FOLDERS, 0)  # each folder's highest UID

    def flags(self, folder, uid):
        return next((flags for *place, flags in self.mail if place == [folder, uid]), None)

    def add(self, folder, flags=Flag.NONE):
        uid = self.used[folder] + 1
        return Server(self.mail | {(folder, uid, flags)}, self.used | {folder: uid})

    def remove(self, folder, uid):
        return self._replace(mail=self.mail - {(folder, uid, self.flags(folder, uid))})

    def flag(self, folder, uid):
        if self.flags(folder, uid) is None:
            return self
        return self._replace(mail=self.remove(folder, uid).mail | {(folder, uid, Flag.DELETED)})

    @property
    def live(self):
        return [(folder, uid) for folder, uid, flags in self.mail if not flags]


class Sorter(NamedTuple):
    verdict: str  # a folder
    undoes: bool = False  # whether it is still to be asked to undo a move, its own or not
    # In its store
    message: Message = Message(1, b"key", arrived=0)
    uidnext: int = 0  # of the target, if an answer is missing and so it matters
    # Lost in a crash: the next step, and what it is about
    doing: tuple = ("look", 0)


FINISHED = Sorter("", doing=())  # Nothing but a command would have it move this message again.


class World(NamedTuple):
    server: Server
    sorters: tuple
    drags: int  # how many the owner may still make
    crashes: int
    in_hand: tuple = ()  # the source of a drag that the owner has copied, and is yet to delete
    late_copy: tuple = ()  # a COPY that the server has yet to carry out for a crashed sorter


# A sorter's steps. Each takes the server and the sorter, and returns them as they then are.


def look(server, sorter, number):
    """One folder at a time, so that the picture can be one that never was."""
    name, folder = list(FOLDERS.items())[number]
    known = {copy.uid: copy.appeared for copy in sorter.message.copies if copy.folder is folder}
    copies = [copy for copy in sorter.message.copies if copy.folder is not folder]
    copies += (
        Copy(folder, uid, flags, known.get(uid, NOW))
        for where, uid, flags in server.mail
        if where == name
    )
    copies.sort(key=lambda copy: (copy.folder.id, copy.uid))
    sorter = sorter._replace(message=sorter.message._replace(copies=tuple(copies)))
    if (move := sorter.message.move) and move.path == name and is_unanswered(move):
        sorter = sorter._replace(uidnext=server.used[name] + 1)
    is_last = number + 1 == len(FOLDERS)
    return server, decide(sorter) if is_last else sorter._replace(doing=("look", number + 1))


def decide(sorter):
    if move := sorter.message.move:  # Folders are compared by identity, so they are reused.
        object.__setattr__(FOLDERS[move.path], "status", Status(1, sorter.uidnext))
    step = plan(sorter.message, Context(NOW))
    message, doing = step.message._replace(before=None), ("look", 0)
    if step.leftover:
        spare = step.leftover[0]
        doing = ("flag", spare.folder.name, spare.uid)
    elif message.phase is Phase.TO_JUDGE:
        message = commit_to(message, Happened.JUDGED_TO_MOVE, sorter.verdict)
    elif sorter.undoes and is_undoable(message):
        message = commit_to(message, Happened.UNDO_ASKED, "INBOX")
        sorter = sorter._replace(undoes=False)
    elif message.place and not (message.move or sorter.undoes):
        return FINISHED
    if message.move and not message.move.attempt:
        doing = ("attempt",)
    return sorter._replace(message=message, doing=doing)


def attempt(server, sorter):
    path = sorter.message.move.path
    message = attempted(sorter.message, Attempt(FOLDERS[path], server.used[path] + 1))
    return server, sorter._replace(message=message, doing=("copy",))


def copy(server, sorter):
    message, after = sorter.message, copied(server, *request_of(sorter))
    answer = message.move.attempt._replace(stage=Stage.ACCEPTED, taken=after != server)
    return after, sorter._replace(message=attempted(message, answer), doing=("look", 0))


def flag(server, sorter, folder, uid):
    return server.flag(folder, uid), sorter._replace(doing=("expunge", folder, uid))


def expunge(server, sorter, folder, uid):
    return server.remove(folder, uid), sorter._replace(doing=("look", 0))


STEPS = {step.__name__: step for step in (look, attempt, copy, flag, expunge)}


def commit_to(message, happened, path):
    move = Move(message.copy.uid, Outcome.GOOD, path, entry=1)
    return advance(message, Finding(happened, move=move), Context(NOW)).message


def attempted(message, attempt):
    return advance(message, Finding(Happened.ATTEMPTED, attempt=attempt), Context(NOW)).message


def is_unanswered(move):
    return move.attempt and move.attempt.is_unanswered


def is_undoable(message):
    at_rest = message.phase in (Phase.RESTING, Phase.DONE) and not message.arrivals
    return at_rest and message.copy and message.place.role is not Role.INBOX


def request_of(sorter):
    return sorter.message.place.name, sorter.message.move.uid, sorter.message.move.path


def copied(server, source, uid, target):
    flags = server.flags(source, uid)
    return server if flags is None else server.add(target, flags)


# All that can happen next


def next_worlds(world, take_step):
    server = world.server
    for number, sorter in enumerate(world.sorters):
        if sorter is FINISHED:
            continue

        def becomes(sorter, number=number):
            sorters = list(world.sorters)
            sorters[number] = sorter
            return world._replace(sorters=tuple(sorters))

        after, stepped = take_step(server, sorter)
        yield becomes(stepped)._replace(server=after)
        if world.crashes and sorter.doing[0] != "look":  # To begin a look again is to look late.
            crashed = becomes(sorter._replace(doing=("look", 0)))
            yield (crashed := crashed._replace(crashes=world.crashes - 1))
            if sorter.doing == ("copy",):
                yield crashed._replace(late_copy=request_of(sorter))
    if world.late_copy:
        yield world._replace(server=copied(server, *world.late_copy), late_copy=())
    if world.in_hand:
        yield world._replace(server=server.remove(*world.in_hand), in_hand=())
    elif world.drags:
        for source in server.live:
            for target in FOLDERS.keys() - {source[0]}:
                yield world._replace(
                    server=server.add(target), drags=world.drags - 1, in_hand=source
                )


def explore(*sorters, drags=0, crashes=0):
    """Returns how many worlds there are. It fails if any has lost the message, or need not end."""

    def take_step(server, sorter):
        if (key := (number(server), number(sorter))) not in steps:
            steps[key] = STEPS[sorter.doing[0]](server, sorter, *sorter.doing[1:])
        return steps[key]

    def number(record):
        if id(record) not in by_identity:  # The record is kept, so that its id is not used again.
            by_identity[id(record)] = record, numbers.setdefault(record, len(numbers))
        return by_identity[id(record)][1]

    steps, numbers, by_identity = {}, {}, {}
    start = World(Server().add("INBOX"), sorters, drags, crashes)
    seen, waiting = set(), deque([start])
    while waiting:
        world = waiting.popleft()
        # Numbers are quicker to compare than records, and it is all one which sorter is which.
        key = number(world.server), frozenset(map(number, world.sorters)), *world[2:]
        if key in seen or (*key[:3], world.crashes + 1, *key[4:]) in seen:
            continue
        seen.add(key)
        assert world.server.live, f"The message is lost: {world}"
        assert sum(world.server.used.values()) <= MOST_UIDS, f"It is copied too often: {world}"
        for new in next_worlds(world, take_step):
            # Crashes are put off, since most lead to a world that can be reached without one.
            (waiting.append if new.crashes < world.crashes else waiting.appendleft)(new)
    return len(seen)


SCENES = {
    "one verdict": (Sorter("Junk"), Sorter("Junk")),
    "two verdicts": (Sorter("Junk"), Sorter("Later")),
    "one undoes": (Sorter("Junk"), Sorter("Junk", undoes=True)),
}


@pytest.mark.parametrize(
    ("scene", "drags", "crashes"),
    [
        ("one verdict", 1, 1),
        ("two verdicts", 1, 0),
        ("two verdicts", 0, 1),
        ("one undoes", 1, 0),
        ("one undoes", 0, 1),
    ],
)
def test_no_order_loses_the_message_or_goes_on_for_ever(scene, drags, crashes):
    assert explore(*SCENES[scene], drags=drags, crashes=crashes) > 1000


# The search must be able to find a loss. So it is also run on two rules that are known to be wrong.


def test_to_take_back_a_copy_for_a_rivals_loses_the_message(monkeypatch):
    """This was the rule in 0.2.0."""

    def take_back(message, context):
        step = table.plan(message, context)
        if (move := message.move) and move.attempt and move.attempt.taken:
            there = [copy for copy in message.arrivals if copy.folder is move.attempt.target]
            own = [copy for copy in there if copy.uid == move.attempt.uidnext]
            if own and (rivals := [copy for copy in there if copy not in own]):
                return Step(message, NOW, leftover=Leftover(own[0], rivals[0]))
        return step

    monkeypatch.setitem(globals(), "plan", take_back)
    with pytest.raises(AssertionError, match="lost"):
        explore(*SCENES["one verdict"])


def test_to_rely_on_a_copy_of_any_age_loses_the_message(monkeypatch):
    monkeypatch.setattr(
        moves, "_is_younger", lambda copy, _, attempt: copy.folder is attempt.target
    )
    with pytest.raises(AssertionError, match="lost"):
        explore(*SCENES["one undoes"], crashes=1)
