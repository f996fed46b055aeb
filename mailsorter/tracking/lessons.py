"""What it teaches when the owner takes a message from one folder to another."""

from mailsorter.learning.lesson import Source
from mailsorter.mail.mailbox import INBOX, Flag, Role
from mailsorter.tracking.records import Copy, Folder, Label

DOUBTED = (Role.SPAM, Role.UNKNOWN)
SORTED_INTO = (*DOUBTED, Role.BULK, Role.FILED)
KEPT = tuple(role for role in Role if role.is_kept)

# The roles left and the roles reached. The lesson is always that it belongs where it now is.
TEACHING = (
    (tuple(Role), (Role.SPAM,)),  # junked
    (DOUBTED, KEPT),  # rescued
    (tuple(Role), (Role.FILED,)),  # filed
    (tuple(Role), (Role.BULK,)),  # put off
    ((Role.FILED, Role.BULK), (Role.INBOX,)),  # filed or put off by mistake
)


def teaches(left: Role, reached: Role) -> bool:
    return any(left in sources and reached in targets for sources, targets in TEACHING)


def label_of(folder: Folder, source: Source) -> Label:
    belongs = {Role.INBOX: INBOX, Role.FILED: folder.path}.get(folder.role)
    return Label(folder.role is Role.SPAM, belongs, source)


def is_disputed(copy: Copy) -> bool:
    """Whether a junk keyword speaks against its folder. Then only a drag there teaches."""
    return (Flag.NOT_JUNK if copy.folder.role is Role.SPAM else Flag.JUNK) in copy.flags
