"""What came of the move? Names the outcome of an attempt, from where the copies now are."""

from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.places import TRUE_PLACES, was_carried
from mailsorter.tracking.records import Attempt, Copy, Folder, Message, Phase, Stage


def what_came_of_the_move(message: Message, context: Context) -> Finding:
    assert message.move and message.move.attempt
    attempt, source = message.move.attempt, _source(message)
    arrivals = [copy for copy in message.arrivals if copy is not source]
    landed = next((copy for copy in arrivals if _is_in(attempt.target, copy)), None)

    if source:
        taken_on = (copy for copy in arrivals if _was_taken_on(copy, source, attempt))
        if copy := landed or next(taken_on, None):
            seen = copy.folder.path not in context.unreadable
            return Finding(Happened.COPIED if seen else Happened.OUT_OF_VIEW, copy, source)
    elsewhere = not (source and source.is_live)
    if landed:
        has_twin = message.copy and not message.copy.appeared and message.phase is Phase.MOVING
        return Finding(Happened.TWIN_LANDED if has_twin else Happened.LANDED, landed)
    if elsewhere and arrivals and attempt.may_have_worked:
        return Finding(Happened.DRAGGED_ON)

    # That a move did not happen is known only from a full view of where it was going.
    if _is_out_of_view(attempt, context):
        return Finding(Happened.OUT_OF_VIEW)
    if elsewhere:
        return Finding(Happened.OWNER_FIRST if arrivals else Happened.MISSING)
    return Finding(_why_it_is_still_here(attempt, arrivals), source=source)


def _why_it_is_still_here(attempt: Attempt, arrivals: list[Copy]) -> Happened:
    if arrivals and attempt.may_have_worked:
        return Happened.CALLED_OFF
    said_ok = attempt.stage in (Stage.ACCEPTED, Stage.OVERDUE)
    if said_ok and not attempt.target.gone and (attempt.taken or attempt.target_grew):
        # The copy is slow to show, or it has been purged already.
        return Happened.COPY_AWAITED if attempt.stage is Stage.OVERDUE else Happened.COPY_LATE
    return Happened.NOT_MOVED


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


def _was_taken_on(copy: Copy, source: Copy, attempt: Attempt) -> bool:
    """Whether this is the copy that the attempt made, which the owner has since dragged."""
    if copy.folder is source.folder:
        return attempt.may_have_worked
    # One in Trash was thrown away as a double, by an owner who means to keep the other.
    return attempt.stage is Stage.ACCEPTED and attempt.taken and copy.folder.role in TRUE_PLACES


def _is_out_of_view(attempt: Attempt, context: Context) -> bool:
    unidentified = context.unidentified.get(attempt.target.id, 0)
    return attempt.target.path in context.unreadable or unidentified >= attempt.uidnext
