"""The plan: from what was remembered of a message and where its copies are now, what happened.

No I/O and no clock. It looks only at how things stand, so a pass after a crash is like any other.
"""

from typing import NamedTuple

from mailsorter.learning.lesson import Source
from mailsorter.mail.mailbox import INBOX, Flag, Role
from mailsorter.store.records import Attempt, Copy, Folder, Label, Message, Move, Placer

# Where a message counts as being when it is in several folders at once, best first.
TRUE_PLACES = (Role.FILED, Role.INBOX, Role.KEPT, Role.UNKNOWN, Role.SPAM)
PLACES = (*TRUE_PLACES, Role.ALL_MAIL)
DOUBTED = (Role.SPAM, Role.UNKNOWN)


class Leftover(NamedTuple):
    """A move that has got as far as a confirmed copy. Its source is still to be expunged."""

    source: Copy
    copy: Copy


class Step(NamedTuple):
    message: Message  # as it is to be remembered
    lesson: Label | None = None
    acted: bool = False  # whether the owner did something to it
    rescued: bool = False  # from a spam or the unknown folder
    ends: Move | None = None  # mailsorter's own move, if that is now over
    landed: Folder | None = None  # where that move put it, unless it was called off
    leftover: Leftover | None = None


def plan(message: Message, now: float) -> Step:
    if message.placed_by is Placer.DIGEST:
        return Step(message)
    if message.place is None:
        return _first_seen(message, now)
    if (move := message.move) and move.attempt:
        step = _after_attempt(message, message.place, move, move.attempt, now)
    else:
        step = _follow(message, message.place, now)
    return step if step.message.move else step._replace(ends=move)


def label_of(folder: Folder, source: Source) -> Label:
    belongs = {Role.INBOX: INBOX, Role.FILED: folder.path}.get(folder.role)
    return Label(folder.role is Role.SPAM, belongs, source)


def _first_seen(message: Message, now: float) -> Step:
    candidates = _candidates(message)
    if not candidates:  # If it ever leaves Trash, a person has taken it out.
        trashed = any(copy.folder.role is Role.TRASH for copy in message.copies)
        return Step(message._replace(placed_by=Placer.OWNER) if trashed else message)
    copy = min(candidates, key=lambda copy: PLACES.index(copy.folder.role))
    role = copy.folder.role
    if not copy.appeared or (message.late and _was_found(copy)):  # there all along
        return Step(_put(message, copy, Placer.HISTORY, None))
    if message.late or message.placed_by is Placer.OWNER:  # a rescue, import or restore
        lesson = label_of(copy.folder, Source.DRAG) if role in (Role.SPAM, Role.FILED) else None
        return Step(_put(message, copy, Placer.OWNER, None), _if_new(lesson, message), acted=True)
    # a delivery, which the owner may have got to first
    elsewhere = any(c.is_live and c.folder.role in (*DOUBTED, Role.TRASH) for c in message.copies)
    delivered = _accounted(_put(message, copy, Placer.DELIVERY, now), Role.KEPT)
    waiting = role is Role.INBOX and not elsewhere
    return _stays(delivered._replace(flags=Flag.NONE, waiting=waiting), copy, now)


def _after_attempt(
    message: Message, place: Folder, move: Move, attempt: Attempt, now: float
) -> Step:
    target, source = attempt.target, _source(message, place, move)
    arrivals = [copy for copy in message.copies if copy.is_arrival and copy is not source]
    landed = next((copy for copy in arrivals if _is_in(target, copy)), None)
    if source:
        taken_on = (copy for copy in arrivals if _was_taken_on(copy, source, attempt))
        if copy := landed or next(taken_on, None):  # copied, or moved only half-way
            return Step(message, leftover=Leftover(source, copy))
    if source and source.is_live:
        if source.folder is not place:
            message = _put(message, source, message.placed_by, None)
        move = move._replace(uid=source.uid)
        if arrivals and attempt.may_have_worked:
            return _stays(message._replace(move=None), source, now)  # The owner has it in hand.
        if attempt.accepted and not target.gone and (attempt.target_grew or not attempt.missed):
            # The copy is slow to show, or it has been purged already.
            waits = message._replace(move=move._replace(attempt=attempt._replace(overdue=True)))
            return _stays(waits, source, now) if attempt.overdue else Step(waits)
        # It did not happen, so it is safe to try again.
        again = move._replace(failures=move.failures + attempt.missed, attempt=None)
        return _stays(message._replace(move=again), source, now)

    placer = Placer.OWNER if move.is_undo else Placer.SORTER
    if landed:
        moved = _put(message, landed, placer, now)
        if message.copy and not message.copy.appeared and not move.is_undo:
            # An exact twin is still in the inbox, and takes the next turn.
            moved = moved._replace(place=place, waiting=True, resting_since=None)
        return Step(moved, landed=target)
    if arrivals and not attempt.may_have_worked:  # The owner got there first.
        return _follow(message._replace(move=None), place, now)
    if arrivals:  # It happened, and the owner has already taken it on from there.
        moved = message._replace(place=target, placed_by=placer, move=None)
        return _follow(moved, target, now)._replace(landed=target)
    return Step(message)  # It is in neither folder, for now.


def _follow(message: Message, place: Folder, now: float) -> Step:
    candidates = _candidates(message)
    # Gmail's archive is left by gaining a label, since nothing ever leaves All Mail.
    labelled = place.role is Role.ALL_MAIL and any(other.is_arrival for other in candidates)
    if (copy := message.copy) and not copy.appeared and not labelled:
        return _stays(message, copy, now)
    if not candidates:  # deleted, or half-way through a drag
        trashed = any(c.appeared and c.folder.role is Role.TRASH for c in message.copies)
        gone = message._replace(waiting=False, resting_since=None, move=None)
        return Step(_accounted(gone, Role.TRASH), acted=trashed)
    copy = max(candidates, key=_recency)
    role = copy.folder.role
    if _was_carried(place, copy):  # its folder was renamed or renumbered
        carried = _put(message, copy, message.placed_by, None)._replace(flags=message.flags)
        if role is place.role:
            move = message.move and message.move._replace(uid=copy.uid)
            carried = carried._replace(
                waiting=message.waiting, resting_since=message.resting_since, move=move
            )
        return _stays(carried, copy, now)
    if not copy.appeared and role is not Role.ALL_MAIL:  # one of two old copies was deleted
        return Step(_put(message, copy, Placer.OWNER, None))
    # a drag
    rescued = role.is_kept and place.role in DOUBTED
    unfiled = role is Role.INBOX and place.role is Role.FILED
    teaches = rescued or unfiled or role in (Role.SPAM, Role.FILED)
    dragged = _put(message, copy, Placer.OWNER, None if teaches else now)
    if teaches:
        lesson = _if_new(label_of(copy.folder, Source.DRAG), message)
        return Step(dragged._replace(forgotten=False), lesson, acted=True, rescued=rescued)
    return _stays(dragged._replace(flags=message.flags), copy, now)._replace(acted=True)


def _stays(message: Message, copy: Copy, now: float) -> Step:
    """It has not left its place, but the owner may have read, answered or flagged it."""
    gained = copy.flags & Flag.HANDLED & ~message.flags
    message = message._replace(flags=copy.flags)
    copied_to = {c.folder.role for c in message.copies if c.is_arrival}
    in_hand = copied_to - {Role.KEPT, copy.folder.role}  # The owner is half-way through a drag.
    if (copy.flags & Flag.HANDLED or in_hand) and not (message.move and message.move.is_undo):
        message = message._replace(waiting=False, move=None)
    if not (gained and copy.folder.role.is_kept) or message.forgotten:
        return Step(message, acted=bool(gained))
    if gained & Flag.VALUED:
        lesson = label_of(copy.folder, Source.FLAG)
        if (old := message.label) and not old.spam:
            if old.source in (Source.DRAG, Source.FLAG):
                return Step(message, acted=True)
            lesson = lesson._replace(folder=lesson.folder or old.folder)
        return Step(message._replace(resting_since=None), lesson, acted=True)
    return Step(message._replace(resting_since=now), acted=True)


def _put(message: Message, copy: Copy, placer: Placer, now: float | None) -> Message:
    """Make this copy's folder the message's place. Given `now`, silence starts to count."""
    role = copy.folder.role
    rests = role is Role.SPAM or (role.is_kept and Flag.SEEN in copy.flags)
    # Copies that were made earlier cannot be where a later drag ends.
    copies = (
        other._replace(appeared=0)
        if other.folder is copy.folder or other.appeared < copy.appeared
        else other
        for other in message.copies
    )
    return message._replace(
        place=copy.folder,
        placed_by=placer,
        flags=copy.flags,
        waiting=False,
        resting_since=now if rests and not message.forgotten else None,
        move=None,
        copies=tuple(copies),
    )


def _accounted(message: Message, role: Role) -> Message:
    copies = (c._replace(appeared=0) if c.folder.role is role else c for c in message.copies)
    return message._replace(copies=tuple(copies))


def _candidates(message: Message) -> list[Copy]:
    """The copies that could be its place. All Mail goes on showing what is sent or thrown away."""
    live = [copy for copy in message.copies if copy.is_live]
    hidden = any(copy.folder.role in (Role.TRASH, Role.SENT) for copy in live)
    roles = TRUE_PLACES if hidden else PLACES
    return [copy for copy in live if copy.folder.role in roles]


def _recency(copy: Copy) -> tuple[bool, float, int]:
    return copy.folder.role is not Role.ALL_MAIL, copy.appeared, -PLACES.index(copy.folder.role)


def _was_found(copy: Copy) -> bool:
    """Whether it was in its folder when the folder was first seen."""
    return copy.uid < copy.folder.first_uidnext


def _was_carried(place: Folder, copy: Copy) -> bool:
    # When every folder is renumbered at once, mail that has changed folder was still dragged.
    renamed = _was_found(copy) and not copy.folder.renumbered
    return place.gone and (copy.folder.name == place.name or renamed)


def _is_in(folder: Folder, copy: Copy) -> bool:
    return copy.folder is folder or (_was_carried(folder, copy) and copy.folder.role is folder.role)


def _was_taken_on(copy: Copy, source: Copy, attempt: Attempt) -> bool:
    """Whether this is the copy that the attempt made, which the owner has since dragged."""
    if copy.folder is source.folder:
        return attempt.may_have_worked
    # One in Trash was thrown away as a double, by an owner who means to keep the other.
    is_fresh = attempt.accepted and not (attempt.missed or attempt.overdue)
    return is_fresh and copy.folder.role in TRUE_PLACES


def _source(message: Message, place: Folder, move: Move) -> Copy | None:
    """The copy that the move was to take, even if it is flagged as deleted or was renumbered."""
    for copy in message.copies:
        is_same = copy.uid == move.uid if copy.folder is place else _was_found(copy)
        if is_same and copy.folder.name == place.name and not copy.folder.gone:
            return copy
    return None


def _if_new(lesson: Label | None, message: Message) -> Label | None:
    return None if lesson == message.label else lesson
