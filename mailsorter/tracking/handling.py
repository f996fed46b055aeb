"""Was it handled? Names what the owner has done to a message that is in its place."""

from mailsorter.learning.lesson import Source
from mailsorter.mail.mailbox import Flag, Role
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.lessons import is_disputed
from mailsorter.tracking.records import Copy, Message, Phase, Placer


def was_it_handled(message: Message, copy: Copy, context: Context) -> Finding:
    return Finding(_name(message, copy, context), copy)


def _name(message: Message, copy: Copy, context: Context) -> Happened:
    gained = copy.flags & Flag.HANDLED & ~message.flags
    # Mail clients set junk keywords by themselves. So a keyword stops new mail from being sorted
    # only if the owner has also read, answered or flagged it.
    if is_disputed(copy) and (gained or not (message.phase is Phase.TO_JUDGE or message.move)):
        return Happened.DISPUTED
    if not gained:
        # A new copy elsewhere means that a drag is half done. One in a folder of the role `kept`
        # does not count, because a rule on the server may have put it there.
        copied_to = {other.folder.role for other in message.arrivals}
        mid_drag = copied_to - {Role.KEPT, copy.folder.role}
        # Mail that was read before its move was decided on is meant to go all the same.
        in_use = copy.flags & Flag.HANDLED and message.phase is not Phase.MOVING
        return Happened.IN_HAND if in_use or mid_drag else Happened.UNTOUCHED
    is_new = message.phase is Phase.TO_JUDGE and message.placed_by is Placer.DELIVERY
    if is_new and context.file_when_read:
        return Happened.OPENED_FIRST
    if message.forgotten or not copy.folder.role.is_kept:
        return Happened.TOUCHED
    if not gained & Flag.VALUED:
        return Happened.READ
    old = message.label
    already_said = old and not old.spam and old.source in (Source.DRAG, Source.FLAG)
    is_wanted_back = copy.folder.role is Role.BULK
    return Happened.TOUCHED if already_said and not is_wanted_back else Happened.VALUED
