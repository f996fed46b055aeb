"""What came of the move? Names the outcome of an attempt, from where the copies now are."""

from mailsorter.mail.mailbox import Role
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.places import TRUE_PLACES, was_carried
from mailsorter.tracking.records import Attempt, Copy, Folder, Message, Move, Phase, Stage

# Seconds for which a server may still be at a move that it did not answer. IMAP has no way to
# ask, so this is a guess, and DOUBLED mends a wrong one. It grows with each such attempt.
FIRST_HOLD = 30
LONGEST_HOLD = 3600


def what_came_of_the_move(message: Message, context: Context) -> Finding:
    move = message.move
    assert move and move.attempt
    attempt, source = move.attempt, _source(message)
    arrivals = [copy for copy in message.arrivals if copy is not source]
    landed = next((copy for copy in arrivals if _is_in(attempt.target, copy)), None)

    if found := _one_too_many(message, source, arrivals, landed, context):
        assert found.copy
        unseen = found.copy.folder.path in context.unreadable
        return Finding(Happened.OUT_OF_VIEW) if unseen else found

    source_left = not (source and source.is_live)
    if source_left and arrivals:
        # With mailsorter's copy withdrawn, and no other attempt to make one, any is the owner's.
        ours = _own(message, attempt) or (landed and move.unanswered)
        if attempt.stage is Stage.WITHDRAWN and not ours:
            return Finding(Happened.OWNER_FIRST)
        if landed:
            twin = message.phase is Phase.MOVING and message.copy and not message.copy.appeared
            return Finding(Happened.TWIN_LANDED if twin else Happened.LANDED, landed)
        if attempt.may_have_worked:
            return Finding(Happened.DRAGGED_ON)

    # That a move did not happen is known only from a full view of where it was going.
    if _is_out_of_view(attempt, context):
        return Finding(Happened.OUT_OF_VIEW)
    if source_left:
        return Finding(Happened.OWNER_FIRST if arrivals else Happened.MISSING)
    if arrivals and attempt.may_have_worked:
        return Finding(Happened.CALLED_OFF, source=source)
    return Finding(_why_it_is_still_here(move, attempt, context.now), source=source)


def _one_too_many(
    message: Message,
    source: Copy | None,
    arrivals: list[Copy],
    landed: Copy | None,
    context: Context,
) -> Finding | None:
    """A copy that mailsorter may expunge, and the one that stays."""
    move = message.move
    assert move and move.attempt
    if own := _own(message, move.attempt):
        rivals = (copy for copy in arrivals if copy is not own and _overtakes(copy, move, source))
        if rival := next(rivals, None):
            return Finding(Happened.OVERTAKEN, rival, own=own)
    if source:
        taken_on = (copy for copy in arrivals if _was_taken_on(copy, source, move.attempt, context))
        if copy := landed or next(taken_on, None):
            return Finding(Happened.COPIED, copy, source, own)
    return None


def _why_it_is_still_here(move: Move, attempt: Attempt, now: float) -> Happened:
    if attempt.stage is Stage.SENT:
        return Happened.ANSWER_LOST
    if attempt.stage is Stage.UNANSWERED:
        hold = min(FIRST_HOLD * 4 ** (move.unanswered - 1), LONGEST_HOLD)
        return Happened.ANSWER_AWAITED if 0 <= now - attempt.since < hold else Happened.NOT_MOVED
    said_ok = attempt.stage in (Stage.ACCEPTED, Stage.OVERDUE)
    if said_ok and not attempt.target.gone and (attempt.taken or attempt.target_grew):
        # The copy is slow to show, or it has been purged already.
        return Happened.COPY_AWAITED if attempt.stage is Stage.OVERDUE else Happened.COPY_LATE
    return Happened.NOT_MOVED


def _own(message: Message, attempt: Attempt) -> Copy | None:
    """The copy that the attempt made. If the owner has flagged it as deleted, it is theirs."""
    if attempt.is_unanswered and not attempt.source_taken:
        # The COPYUID was lost with the answer. A copy that is as new as the attempt stands for it.
        there = (copy for copy in message.arrivals if copy.folder is attempt.target)
        new = (copy for copy in there if copy.uid >= attempt.uidnext)
        return min(new, key=lambda copy: copy.uid, default=None)
    for copy in message.copies:
        if copy.folder is attempt.target and copy.uid == attempt.copy_uid and not copy.folder.gone:
            return copy if copy.is_live or attempt.stage is Stage.WITHDRAWN else None
    return None


def _overtakes(copy: Copy, move: Move, source: Copy | None) -> bool:
    """Whether this other copy makes mailsorter's own a double."""
    attempt = move.attempt
    assert attempt
    if attempt.source_taken:
        # The owner had no source left to drag. A copy elsewhere is one that the owner wants, or
        # one that the server keeps of deleted mail.
        return copy.folder is attempt.target and move.unanswered > 0
    if copy.folder.role is Role.TRASH:
        # With another copy in a kept folder, the owner may have meant to delete only a double.
        return not (attempt.target.role.is_kept or (source and source.is_live))
    return copy.folder.role in TRUE_PLACES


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


def _was_taken_on(copy: Copy, source: Copy, attempt: Attempt, context: Context) -> bool:
    """Whether this is the copy that the attempt made, which the owner has since dragged."""
    if copy.folder is source.folder:
        return attempt.may_have_worked
    if attempt.is_unanswered:
        was_copied = attempt in context.copied_unseen
    else:
        was_copied = attempt.stage is Stage.ACCEPTED and attempt.taken
    # One in Trash was thrown away as a double, by an owner who means to keep the other.
    return was_copied and copy.folder.role in TRUE_PLACES


def _is_out_of_view(attempt: Attempt, context: Context) -> bool:
    unidentified = context.unidentified.get(attempt.target.id, 0)
    return attempt.target.path in context.unreadable or unidentified >= attempt.uidnext
