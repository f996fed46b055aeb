"""Three questions that name what has happened to a message. `moves.py` has the fourth.

How did it get here, if it has no place yet? Where is it, if it has one? And if it lies in its
place, was it handled?
"""

from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import Flag, Role
from mailsorter.tracking.crowds import FILTER_TIME, is_old
from mailsorter.tracking.records import (
    DOUBTED,
    SORTED_INTO,
    Context,
    Copy,
    Finding,
    Folder,
    Happened,
    Message,
    Phase,
    Placer,
    is_disputed,
    teaches,
)

# Where a message counts as being when it is in several folders at once, best first.
TRUE_PLACES = (Role.FILED, Role.INBOX, Role.BULK, Role.KEPT, Role.UNKNOWN, Role.SPAM)
PLACES = (*TRUE_PLACES, Role.ALL_MAIL)


def how_did_it_get_here(message: Message, context: Context) -> Finding:
    if message.placed_by is Placer.DIGEST:
        return Finding(Happened.NOWHERE)
    if not (copies := possible_places(message)):
        trashed = any(copy.folder.role is Role.TRASH for copy in message.copies)
        return Finding(Happened.TRASHED_UNSEEN if trashed else Happened.NOWHERE)

    copy = min(copies, key=lambda copy: PLACES.index(copy.folder.role))
    return Finding(_how_it_came(message, copy, context), copy)


def _how_it_came(message: Message, copy: Copy, context: Context) -> Happened:
    if not copy.appeared or (message.late and copy.predates_folder):
        return Happened.FOUND
    if message.placed_by is Placer.OWNER:
        return Happened.TAKEN_FROM_TRASH
    # However late it is seen in a spam folder, nothing shows that the owner put it there.
    imported = is_old(message, context.last_pass) or (message.late and context.importing)
    if imported and copy.folder.role is not Role.SPAM:
        return Happened.IMPORTED
    # A copy that is flagged as deleted counts: some mail clients leave one behind in a rescue.
    roles = {other.folder.role for other in message.copies if not other.folder.gone}
    if copy.folder.role is not Role.INBOX or roles & {*DOUBTED, Role.TRASH}:
        return Happened.DELIVERED_ELSEWHERE
    if message.id in context.possible_rescues:
        return Happened.MAYBE_RESCUED
    return Happened.DELIVERED


def where_is_it(message: Message, context: Context) -> Finding:
    place, copies = message.place, possible_places(message)
    assert place
    copy = message.copy
    if copy and not copy.appeared and not _gained_a_label(place, copies, context):
        return Finding(Happened.STAYED, copy)
    copies = [other for other in copies if not _is_servers_copy(other, message)]
    if not copies:
        trashed = any(other.folder.role is Role.TRASH for other in message.arrivals)
        return Finding(Happened.TRASHED if trashed else Happened.DELETED)

    copy = max(copies, key=_recency)
    role = copy.folder.role
    if was_carried(place, copy):
        same_role = role is place.role
        return Finding(Happened.CARRIED if same_role else Happened.CARRIED_TO_NEW_ROLE, copy)
    if not copy.appeared and role is not Role.ALL_MAIL:
        return Finding(Happened.OTHER_COPY_LEFT, copy)
    if copy.folder is place and message.phase is not Phase.GONE:
        return Finding(Happened.REPLACED, copy)
    return Finding(_why_it_changed_folder(message, place, copy, context), copy)


def _why_it_changed_folder(
    message: Message, place: Folder, copy: Copy, context: Context
) -> Happened:
    route, roles = (place, copy.folder), (place.role, copy.folder.role)
    # Another mailsorter comes to the same verdicts, and may be quicker. So was this one, if its
    # store has been restored from a back-up.
    newly_handled = copy.flags & Flag.HANDLED & ~message.flags
    if copy.folder.path == message.bound_for and not newly_handled:
        return Happened.FILTERED
    # An owner who is trying mailsorter out does file new mail within seconds, and expects a lesson.
    too_quick = copy.folder.role in DOUBTED and came_at_once(message, copy)
    if was_sorted(message, copy) and (too_quick or message.phase is Phase.TO_JUDGE):
        return Happened.FILTERED
    if route in context.tidied and message.came_from(copy.folder) and teaches(*reversed(roles)):
        return Happened.TIDIED_BACK
    if route in context.purged:
        return Happened.PURGED
    if route in context.tidied:
        return Happened.TIDIED
    if roles == (Role.BULK, Role.INBOX) and message.phase is Phase.GONE:
        return Happened.PUT_AWAY  # It was snoozed, and has woken up.
    return Happened.DRAGGED if teaches(*roles) else Happened.PUT_AWAY


def was_sorted(message: Message, copy: Copy) -> bool:
    """Whether it went as a machine would send it: unread, from the inbox to a sorter's folder."""
    from_inbox = message.place is not None and message.place.role is Role.INBOX
    return from_inbox and copy.folder.role in SORTED_INTO and not copy.flags & Flag.HANDLED


def came_at_once(message: Message, copy: Copy) -> bool:
    return message.placed_by is Placer.DELIVERY and copy.appeared - message.arrived < FILTER_TIME


def _gained_a_label(place: Folder, copies: list[Copy], context: Context) -> bool:
    """On Gmail nothing ever leaves All Mail, and a drag to the inbox keeps the old label."""
    gained = {copy.folder.role for copy in copies if copy.is_arrival}
    if place.role is Role.ALL_MAIL:
        return bool(gained)
    return context.labels and Role.INBOX in gained and teaches(place.role, Role.INBOX)


def _is_servers_copy(copy: Copy, message: Message) -> bool:
    """A server that keeps deleted mail also keeps the source of a drag to Junk or Trash."""
    with_it = {other.folder.role for other in message.arrivals if other.appeared == copy.appeared}
    return copy.folder.role is Role.KEPT and bool(with_it & {Role.SPAM, Role.TRASH})


def possible_places(message: Message) -> list[Copy]:
    """The copies that could be its place. All Mail goes on showing what is sent or thrown away."""
    live = [copy for copy in message.copies if copy.is_live]
    hidden = any(copy.folder.role in (Role.TRASH, Role.SENT) for copy in live)
    roles = TRUE_PLACES if hidden else PLACES
    return [copy for copy in live if copy.folder.role in roles]


def was_carried(folder: Folder, copy: Copy) -> bool:
    """Whether the copy is in what that folder became when it was renamed or renumbered."""
    # When every folder is renumbered at once, mail that has changed folder was still dragged.
    renamed = copy.predates_folder and not copy.folder.renumbered
    return folder.gone and (copy.folder.name == folder.name or renamed)


def _recency(copy: Copy) -> tuple[bool, float, int]:
    return copy.folder.role is not Role.ALL_MAIL, copy.appeared, -PLACES.index(copy.folder.role)


def was_it_handled(message: Message, copy: Copy, context: Context) -> Finding:
    return Finding(_what_was_done(message, copy, context), copy)


def _what_was_done(message: Message, copy: Copy, context: Context) -> Happened:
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
