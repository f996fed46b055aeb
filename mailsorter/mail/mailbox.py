"""The words for a mailbox that the server, the store and the sorting all share."""

import re
from enum import IntFlag, StrEnum
from fnmatch import fnmatchcase
from typing import NamedTuple

INBOX = "INBOX"


class Flag(IntFlag):
    NONE = 0
    SEEN = 1
    ANSWERED = 2
    FLAGGED = 4
    DELETED = 8
    JUNK = 16  # a keyword that the owner, or the mail client by itself, has set
    NOT_JUNK = 32  # likewise

    VALUED = ANSWERED | FLAGGED
    HANDLED = SEEN | ANSWERED | FLAGGED


class Role(StrEnum):
    INBOX = "inbox"
    FILED = "file_into"
    BULK = "bulk"
    KEPT = "kept"  # Archive, and the owner's own folders that are not in `file_into`
    ALL_MAIL = "all mail"  # Gmail's. It holds every message; one that is only here is archived
    SPAM = "spam"
    UNKNOWN = "unknown"
    SENT = "sent"
    TRASH = "trash"
    IGNORED = "ignored"  # drafts, views, other people's folders, and those in `ignore`

    @property
    def is_kept(self) -> bool:
        return self in (Role.INBOX, Role.FILED, Role.BULK, Role.KEPT, Role.ALL_MAIL)


class Status(NamedTuple):
    """A folder's counters. While they stand still, no mail has come or gone."""

    uidvalidity: int
    uidnext: int = 1
    messages: int = 0
    modseq: int = 0  # rises when a flag changes; 0 on a server without CONDSTORE


def matches(pattern: str, path: str) -> bool:
    """Whether a folder fits a pattern. Only * is special: `[Gmail]` is a name."""
    return fnmatchcase(path.casefold(), re.sub(r"[\[?]", r"[\g<0>]", pattern.casefold()))
