"""Where is it? Names what has become of a message that has a place."""

from mailsorter.mail.mailbox import Role
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.lessons import teaches
from mailsorter.tracking.records import Copy, Folder, Message

# Where a message counts as being when it is in several folders at once, best first.
TRUE_PLACES = (Role.FILED, Role.INBOX, Role.KEPT, Role.UNKNOWN, Role.SPAM)
PLACES = (*TRUE_PLACES, Role.ALL_MAIL)


def where_is_it(message: Message, context: Context) -> Finding:
    place, copies = message.place, possible_places(message)
    assert place
    # Gmail's archive is left by gaining a label, since nothing ever leaves All Mail.
    labelled = place.role is Role.ALL_MAIL and any(copy.is_arrival for copy in copies)
    if (copy := message.copy) and not copy.appeared and not labelled:
        return Finding(Happened.STAYED, copy)
    if not copies:
        trashed = any(c.appeared and c.folder.role is Role.TRASH for c in message.copies)
        return Finding(Happened.TRASHED if trashed else Happened.DELETED)

    copy = max(copies, key=_recency)
    role = copy.folder.role
    if was_carried(place, copy):
        same_role = role is place.role
        return Finding(Happened.CARRIED if same_role else Happened.CARRIED_TO_NEW_ROLE, copy)
    if not copy.appeared and role is not Role.ALL_MAIL:
        return Finding(Happened.OTHER_COPY_LEFT, copy)
    return Finding(Happened.DRAGGED if teaches(place.role, role) else Happened.PUT_AWAY, copy)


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
