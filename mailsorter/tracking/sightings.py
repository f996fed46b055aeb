"""How did it get here? Names what has happened to a message that has no place yet."""

from mailsorter.mail.mailbox import Role
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.lessons import DOUBTED
from mailsorter.tracking.places import PLACES, possible_places
from mailsorter.tracking.records import Message, Placer


def how_did_it_get_here(message: Message, context: Context) -> Finding:
    if message.placed_by is Placer.DIGEST:
        return Finding(Happened.NOWHERE)
    if not (copies := possible_places(message)):
        trashed = any(copy.folder.role is Role.TRASH for copy in message.copies)
        return Finding(Happened.TRASHED_UNSEEN if trashed else Happened.NOWHERE)

    copy = min(copies, key=lambda copy: PLACES.index(copy.folder.role))
    if not copy.appeared or (message.late and copy.predates_folder):
        return Finding(Happened.FOUND, copy)
    if message.late or message.placed_by is Placer.OWNER:
        return Finding(Happened.IMPORTED, copy)
    roles = {copy.folder.role for copy in message.copies if copy.is_live}
    if copy.folder.role is not Role.INBOX or roles & {*DOUBTED, Role.TRASH}:
        return Finding(Happened.DELIVERED_ELSEWHERE, copy)
    return Finding(Happened.DELIVERED, copy)
