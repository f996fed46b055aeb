"""What a transition can do besides changing the phase. Each effect fills in a part of a `Step`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import Flag, Role
from mailsorter.tracking.records import (
    DOUBTED,
    Attempt,
    Before,
    Copy,
    Finding,
    Folder,
    Label,
    Message,
    Move,
    Phase,
    Placer,
    Route,
    Stage,
    Wait,
    is_disputed,
    label_of,
    teaches,
)


class Drag(NamedTuple):
    """The owner took this one message from a folder to another, and meant it."""

    left: Folder
    reached: Folder

    @property
    def is_rescue(self) -> bool:
        return self.left.role in DOUBTED and self.reached.role.is_kept


class Leftover(NamedTuple):
    """The source of a move, and the younger copy that makes it safe to expunge."""

    source: Copy
    kept: Copy


@dataclass
class Step:
    """All that follows from one look at a message."""

    message: Message  # as it is to be remembered
    now: float
    lesson: Label | None = None  # to learn in place of any earlier one
    lesson_date: float = 0
    unlearn: bool = False  # whether to take its lesson back
    acted: bool = False  # whether the owner did something to it
    route: Route | None = None  # by which the owner has moved it, unless with a crowd
    drag: Drag | None = None  # the same, if it says something of the message and its sender
    tidied: bool = False
    left_alone: str | None = None  # why new mail in the inbox gets no verdict
    filtered: bool = False  # whether a move of it was taken for a filter's
    ended: Move | None = None  # mailsorter's own move, if that is now over
    landed: Folder | None = None  # where that move put it, unless it was called off
    leftover: Leftover | None = None
    look_again: bool = False  # whether the next look must come back to it

    def change(self, **fields: Any) -> None:
        self.message = self.message._replace(**fields)


Effect = Callable[[Step, Finding], None]

# Its place


def placed_by(placer: Placer) -> Effect:
    def effect(step: Step, found: Finding) -> None:
        step.change(placed_by=placer)

    return effect


def credit_return(step: Step, found: Finding) -> None:
    """Mail that has come back to the inbox is the owner's doing, so nothing moves it again."""
    if _copy(found).folder.role is Role.INBOX:
        step.change(placed_by=Placer.OWNER)


def take_place(step: Step, found: Finding) -> None:
    """The copy's folder becomes the message's place."""
    _take_place(step, _copy(found))


def note_flags(step: Step, found: Finding) -> None:
    """Flags that it has now will not count as newly gained."""
    step.change(flags=_copy(found).flags)


def discount(*roles: Role) -> Effect:
    """Copies that are now in folders of those roles cannot be where a later drag ends."""

    def effect(step: Step, found: Finding) -> None:
        _discount(step, lambda copy: copy.folder.role in roles)

    return effect


# What the owner did


def count_act(step: Step, found: Finding) -> None:
    """An act shows that the owner is there, so that their silence on other mail can count."""
    step.acted = True


def note_route(step: Step, found: Finding) -> None:
    step.route = _place(step), _copy(found).folder


def note_drag(step: Step, found: Finding) -> None:
    step.drag = Drag(_place(step), _copy(found).folder)


def note_filter(step: Step, found: Finding) -> None:
    step.filtered = True


def remember_before(step: Step, found: Finding) -> None:
    old = step.message
    step.change(before=Before(_place(step), old.placed_by, old.label, old.label_date))


def leave_alone(reason: str) -> Effect:
    def effect(step: Step, found: Finding) -> None:
        is_new = step.message.phase in (Phase.UNPLACED, Phase.TO_JUDGE)
        if is_new and _copy(found).folder.role is Role.INBOX:
            step.left_alone = reason

    return effect


# What it teaches


def teach_drag(step: Step, found: Finding) -> None:
    left, reached = _place(step), _copy(found).folder
    # Filing goes by what is recent, and an old message says little about where new ones belong.
    only_filing = left.role.is_kept and reached.role.is_kept
    label, date = label_of(reached, Source.DRAG), step.message.arrived if only_filing else step.now
    _teach(step, label, date)
    step.change(forgotten=False)


def teach_from_trash(step: Step, found: Finding) -> None:
    if teaches(Role.TRASH, (folder := _copy(found).folder).role):
        _teach(step, label_of(folder, Source.DRAG), step.now)


def teach_as_history(step: Step, found: Finding) -> None:
    message, copy = step.message, _copy(found)
    left = message.place.role if message.place else Role.IGNORED
    step.tidied = True
    if teaches(left, copy.folder.role) and not message.forgotten and not is_disputed(copy):
        _teach(step, label_of(copy.folder, Source.HISTORY), message.arrived)


def restore_before(step: Step, found: Finding) -> None:
    """Give it back the lesson that it had before it was tidied away.

    Moving it back may be an accident too, so the present state is remembered in its turn.
    """
    message, before = step.message, step.message.before
    assert before
    remember_before(step, found)
    step.tidied = True
    step.change(placed_by=before.placed_by)
    if message.forgotten or (message.label and message.label.source in (Source.FLAG, Source.TRAIN)):
        return  # The owner has spoken since.
    if before.label:
        _teach(step, before.label, before.label_date)
    else:
        step.unlearn = bool(message.label)


def unlearn_disputed(step: Step, found: Finding) -> None:
    label, in_spam = step.message.label, _copy(found).folder.role is Role.SPAM
    if label and label.source.is_inferred and label.spam == in_spam:
        step.unlearn = True


def never_infer(step: Step, found: Finding) -> None:
    """From now on only a drag teaches anything of it."""
    step.change(forgotten=True)


def teach_valued(step: Step, found: Finding) -> None:
    label, old = label_of(_copy(found).folder, Source.FLAG), step.message.label
    if old:  # In Archive, it still belongs where it was known to.
        label = label._replace(folder=label.folder or old.folder)
    _teach(step, label, step.now)


# Its wait to be filed


def start_wait(step: Step, found: Finding) -> None:
    step.change(wait=found.wait or Wait())


def time_reading(step: Step, found: Finding) -> None:
    """The clock runs while it is read and not flagged."""
    flags, wait = step.message.flags, step.message.wait
    assert wait
    may_go = Flag.SEEN in flags and Flag.FLAGGED not in flags
    step.change(wait=wait._replace(read_since=(wait.read_since or step.now) if may_go else None))


# Its move


def queue(step: Step, found: Finding) -> None:
    step.change(move=found.move)


def note_attempt(step: Step, found: Finding) -> None:
    step.change(move=_move(step)._replace(attempt=found.attempt))


def follow_source(step: Step, found: Finding) -> None:
    """The source's folder may have been renumbered."""
    assert found.source
    if found.source.folder is not step.message.place:
        _take_place(step, found.source)
    step.change(move=_move(step)._replace(uid=found.source.uid))


def follow_copy(step: Step, found: Finding) -> None:
    step.change(move=_move(step)._replace(uid=_copy(found).uid))


def mark(stage: Stage) -> Effect:
    def effect(step: Step, found: Finding) -> None:
        _change_attempt(step, stage=stage)

    return effect


def start_hold(step: Step, found: Finding) -> None:
    _change_attempt(step, stage=Stage.UNANSWERED, since=step.now)
    step.change(move=_move(step)._replace(unanswered=_move(step).unanswered + 1))


def note_copy_seen(step: Step, found: Finding) -> None:
    """The copy counts as the server's answer, if that was lost."""
    _change_attempt(step, stage=Stage.ACCEPTED, taken=True)


def queue_again(step: Step, found: Finding) -> None:
    move = _move(step)
    failed = move.stage is not Stage.UNANSWERED
    step.change(move=move._replace(failures=move.failures + failed, attempt=None))


def note_landing(step: Step, found: Finding) -> None:
    step.landed = _attempt(step).target


def take_target(step: Step, found: Finding) -> None:
    """It has been in the move's target, although no copy was seen there."""
    step.change(place=step.landed)


def keep_place(step: Step, found: Finding) -> None:
    """The copy that has landed is accounted for, and the message stays with its twin."""
    place = step.message.place
    _take_place(step, _copy(found))
    step.change(place=place)


def expunge_source(step: Step, found: Finding) -> None:
    assert found.source
    step.leftover = Leftover(found.source, _copy(found))


def look_again(step: Step, found: Finding) -> None:
    step.look_again = True


def _take_place(step: Step, copy: Copy) -> None:
    step.change(place=copy.folder)
    # Copies that were made earlier cannot be where a later drag ends.
    _discount(step, lambda other: other.folder is copy.folder or other.appeared < copy.appeared)


def _discount(step: Step, chosen: Callable[[Copy], bool]) -> None:
    copies = (one._replace(appeared=0) if chosen(one) else one for one in step.message.copies)
    step.change(copies=tuple(copies))


def _teach(step: Step, label: Label, date: float) -> None:
    if label != step.message.label:
        step.lesson, step.lesson_date = label, date


def _place(step: Step) -> Folder:
    assert step.message.place
    return step.message.place


def _copy(found: Finding) -> Copy:
    assert found.copy
    return found.copy


def _move(step: Step) -> Move:
    assert step.message.move
    return step.message.move


def _attempt(step: Step) -> Attempt:
    attempt = _move(step).attempt
    assert attempt
    return attempt


def _change_attempt(step: Step, **fields: Any) -> None:
    step.change(move=_move(step)._replace(attempt=_attempt(step)._replace(**fields)))
