"""How did it get here? Names what has happened to a message that has no place yet."""

from mailsorter.mail.mailbox import Role
from mailsorter.tracking.crowds import is_old
from mailsorter.tracking.events import Context, Finding, Happened
from mailsorter.tracking.lessons import DOUBTED
from mailsorter.tracking.places import PLACES, possible_places
from mailsorter.tracking.records import Copy, Message, Placer


def how_did_it_get_here(message: Message, context: Context) -> Finding:
    if message.placed_by is Placer.DIGEST:
        return Finding(Happened.NOWHERE)
    if not (copies := possible_places(message)):
        trashed = any(copy.folder.role is Role.TRASH for copy in message.copies)
        return Finding(Happened.TRASHED_UNSEEN if trashed else Happened.NOWHERE)

    copy = min(copies, key=lambda copy: PLACES.index(copy.folder.role))
    return Finding(_name(message, copy, context), copy)


def _name(message: Message, copy: Copy, context: Context) -> Happened:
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
