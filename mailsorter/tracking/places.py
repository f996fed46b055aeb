"""Where is it? Names what has become of a message that has a place."""

from mailsorter.mail.mailbox import Flag, Role
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.lessons import DOUBTED, SORTED_INTO, teaches
from mailsorter.tracking.records import Copy, Folder, Message, Phase, Placer

# Where a message counts as being when it is in several folders at once, best first.
TRUE_PLACES = (Role.FILED, Role.INBOX, Role.BULK, Role.KEPT, Role.UNKNOWN, Role.SPAM)
PLACES = (*TRUE_PLACES, Role.ALL_MAIL)

FILTER_TIME = 10  # seconds after a delivery. A filter acts within them, and a person hardly could.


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
