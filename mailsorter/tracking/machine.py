"""Runs the table. It looks only at how things stand, so a pass after a crash is like any other."""

from mailsorter.mail.mailbox import Flag, Role
from mailsorter.tracking.effects import Step
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.handling import was_it_handled
from mailsorter.tracking.lessons import is_disputed
from mailsorter.tracking.moves import what_came_of_the_move
from mailsorter.tracking.places import where_is_it
from mailsorter.tracking.records import Copy, Message, Phase
from mailsorter.tracking.sightings import how_did_it_get_here
from mailsorter.tracking.table import IN_FLIGHT, TABLE, Ask


def plan(message: Message, context: Context) -> Step:
    """What follows from where the message's copies now are."""
    return advance(message, what_happened(message, context), context)


def what_happened(message: Message, context: Context) -> Finding:
    if message.phase is Phase.UNPLACED:
        return how_did_it_get_here(message, context)
    if message.move and message.move.attempt:
        return what_came_of_the_move(message, context)
    return where_is_it(message, context)


def advance(message: Message, found: Finding, context: Context) -> Step:
    """Apply an event, and any more that the table says to ask after."""
    step = Step(message, context.now)
    while then := apply(step, found):
        if then is Ask.PLACE:
            found = where_is_it(step.message, context)
        else:
            copy = found.source or found.copy
            assert copy
            found = was_it_handled(step.message, copy, context)
    return step


def apply(step: Step, found: Finding) -> Ask | None:
    """Carry out one row of the table."""
    row = TABLE[step.message.phase, found.happened]
    for effect in row.effects:
        effect(step, found)
    if phase := row.next:
        if phase is Phase.RESTING and not _silence_counts(step.message, found.copy):
            phase = Phase.DONE
        step.change(phase=phase, resting_since=step.now if phase is Phase.RESTING else None)
        if phase not in IN_FLIGHT and step.message.move:
            step.ended = step.message.move
            step.change(move=None)
        if phase is not Phase.TO_FILE and step.message.wait:
            step.change(wait=None)
    return row.then


def phase_changes(happened: Happened) -> dict[Phase, Phase]:
    """For an event that has no effects, so that the store can apply it to many at once."""
    rows = {phase: row for (phase, event), row in TABLE.items() if event is happened}
    assert not any(row.effects or row.then for row in rows.values())
    return {phase: row.next for phase, row in rows.items() if row.next}


def _silence_counts(message: Message, copy: Copy | None) -> bool:
    """Whether it would teach anything if the owner left this copy where it is."""
    assert copy
    role = copy.folder.role
    speaks = role is Role.SPAM or (role.is_kept and Flag.SEEN in copy.flags)
    return speaks and not message.forgotten and not is_disputed(copy)
