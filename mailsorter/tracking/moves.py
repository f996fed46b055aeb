"""What came of the move? Names the outcome of an attempt, from where the copies now are."""

from mailsorter.tracking.questions import came_at_once, was_carried, was_sorted
from mailsorter.tracking.records import (
    Attempt,
    Context,
    Copy,
    Finding,
    Folder,
    Happened,
    Message,
    Move,
    Stage,
)

# Seconds for which a server may still be at a move that it did not answer. IMAP has no way to
# ask, so this is a guess, and a wrong one can leave a double. It grows with each such attempt.
FIRST_HOLD = 30
LONGEST_HOLD = 3600
MOST_SETBACKS = 12  # With the pauses between the tries, these outlast a day of refusals.


def what_came_of_the_move(message: Message, context: Context) -> Finding:
    move = message.move
    assert move and move.attempt
    attempt, source = move.attempt, _source(message)
    arrivals = [copy for copy in message.arrivals if copy is not source]
    landed = next((copy for copy in arrivals if _is_in(attempt.target, copy)), None)

    # In a renumbered folder, what looks like the source may be a copy of any age.
    if source and source.folder is message.place:
        kept = next((copy for copy in arrivals if _is_younger(copy, source, attempt)), None)
        if kept and kept.folder.path in context.unreadable:
            return Finding(Happened.OUT_OF_VIEW)
        if kept:
            return Finding(Happened.COPIED, kept, source)

    source_left = not (source and source.is_live)
    if source_left and landed:
        twin = message.copy and not message.copy.appeared
        return Finding(Happened.TWIN_LANDED if twin else Happened.LANDED, landed)
    if source_left and (elsewhere := [copy for copy in arrivals if was_sorted(message, copy)]):
        # If the server found nothing to take, the source went between the look and the command.
        just_missed = not (attempt.is_unanswered or attempt.taken)
        if just_missed or came_at_once(message, elsewhere[0]):
            return Finding(Happened.FILTERED, elsewhere[0])
    if source_left and arrivals and attempt.may_have_worked:
        return Finding(Happened.DRAGGED_ON)

    # That a move did not happen is known only from a full view of where it was going.
    if _is_out_of_view(attempt, context):
        return Finding(Happened.OUT_OF_VIEW)
    if source_left:
        return Finding(Happened.OWNER_FIRST if arrivals else Happened.MISSING)
    if landed or (arrivals and attempt.may_have_worked):
        return Finding(Happened.CALLED_OFF, source=source)
    return Finding(_why_it_is_still_here(move, attempt, context.now), source=source)


def _is_younger(copy: Copy, source: Copy, attempt: Attempt) -> bool:
    """Whether its UID proves that it was made after the source. `confirm.py` says why it must."""
    if copy.folder is source.folder:  # The owner has dragged the move's copy back.
        return copy.uid > source.uid and attempt.may_have_worked
    return copy.folder is attempt.target and copy.uid >= attempt.uidnext


def _why_it_is_still_here(move: Move, attempt: Attempt, now: float) -> Happened:
    if attempt.stage is Stage.SENT:
        return Happened.ANSWER_LOST
    if attempt.stage is Stage.UNANSWERED:
        hold = min(FIRST_HOLD * 4 ** (move.unanswered - 1), LONGEST_HOLD)
        if 0 <= now - attempt.since < hold:
            return Happened.ANSWER_AWAITED
    said_ok = attempt.stage in (Stage.ACCEPTED, Stage.OVERDUE)
    if said_ok and not attempt.target.gone and (attempt.taken or attempt.target_grew):
        # The copy is slow to show, or it has been purged already.
        return Happened.COPY_AWAITED if attempt.stage is Stage.OVERDUE else Happened.COPY_LATE
    return Happened.NOT_MOVED if move.setbacks < MOST_SETBACKS else Happened.CALLED_OFF


def _source(message: Message) -> Copy | None:
    """The copy that the move was to take, even if it is flagged as deleted or was renumbered."""
    place, move = message.place, message.move
    assert place and move
    for copy in message.copies:
        is_same = copy.uid == move.uid if copy.folder is place else copy.predates_folder
        if is_same and copy.folder.name == place.name and not copy.folder.gone:
            return copy
    return None


def _is_in(folder: Folder, copy: Copy) -> bool:
    return copy.folder is folder or (was_carried(folder, copy) and copy.folder.role is folder.role)


def _is_out_of_view(attempt: Attempt, context: Context) -> bool:
    unidentified = context.unidentified.get(attempt.target.id, 0)
    return attempt.target.path in context.unreadable or unidentified >= attempt.uidnext
