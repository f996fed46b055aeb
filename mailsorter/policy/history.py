"""A sender's earlier mail, and what the owner did with it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from mailsorter.mail.kinds import Form
from mailsorter.mail.proof import UNPROVEN

REMEMBERED = 50  # A sender is judged by so many of their newest messages that say something...
RECENT = 20  # ...and trusted by so many.
LONG = 30 * 86400  # Mail has been kept long if the sender first wrote this many seconds ago...
KEPT_ENOUGH = 3  # ...and the owner has read or put away this many of their messages.
RECURRING = 3  # messages; most spam comes from an address that is used once or twice


class Fate(StrEnum):
    """What became of a message, as evidence about its sender. `tracking/fates.py` decides it."""

    READ = "read"  # opened, answered or flagged, and not in the bulk folder
    SHELVED = "shelved"  # archived or filed unread
    WAITING = "waiting"  # unread where it was delivered. It counts once `settle_time` is over.
    IGNORED = "ignored"  # deleted unread, or left so until it was swept away
    SKIMMED = "skimmed"  # read, and thrown away before mailsorter saw it
    JUNKED = "junked"  # by the owner or the provider
    DOUBTED = "doubted"  # junked by mailsorter
    UNTOLD = "untold"  # nothing so far
    PUT_OFF = "put off"  # nothing, even if it is read, archived or deleted from now on

    @property
    def says_something(self) -> bool:
        return self not in (Fate.UNTOLD, Fate.PUT_OFF)

    @property
    def is_kept(self) -> bool:
        """Unread mail in the inbox is not, since missed spam lies there too."""
        return self in (Fate.READ, Fate.SHELVED)

    @property
    def is_read(self) -> bool:
        return self in (Fate.READ, Fate.SKIMMED)

    @property
    def is_ignored(self) -> bool:
        return self in (Fate.WAITING, Fate.IGNORED, Fate.SHELVED)


class Received(NamedTuple):
    fate: Fate
    proof: str = UNPROVEN
    form: Form = Form()
    filed_in: str = ""  # the `file_into` folder that the owner has put it in
    key: bytes = b""


class History(NamedTuple):
    first_arrived: float = 0
    mail: Sequence[Received] = ()  # the newest first

    @property
    def has_kept_mail(self) -> bool:
        return any(one.fate.is_kept for one in self.mail)

    @property
    def recurs(self) -> bool:
        """Whether the sender writes again and again, and none of it has gone to a spam folder."""
        fates = [one.fate for one in self.mail[:RECENT]]
        lying = sum(fate.is_kept or fate is Fate.WAITING for fate in fates)
        return lying >= RECURRING and Fate.JUNKED not in fates and Fate.DOUBTED not in fates

    def was_long_kept(self, then: float) -> bool:
        kept = sum(one.fate.is_kept for one in self.mail[:RECENT])
        return kept >= KEPT_ENOUGH and then - self.first_arrived >= LONG

    def is_trusted(self, now: float, proof: str) -> bool:
        """Where nothing is proven, one junked message may have been a forgery."""
        junked = [one.proof for one in self.mail[:RECENT] if one.fate is Fate.JUNKED]
        has_lapsed = len(junked) > 1 if proof == UNPROVEN else proof in junked
        return self.was_long_kept(now) and not has_lapsed

    def was_junked_with(self, proof: str) -> bool:
        junked = (one for one in self.mail if one.fate in (Fate.JUNKED, Fate.DOUBTED))
        return any(one.proof == proof for one in junked)

    def expects_another_proof(self, proof: str) -> bool:
        """Whether the sender's real mail has always been vouched for, and this is not."""
        proofs = [one.proof for one in self.mail[:RECENT] if one.fate is Fate.READ]
        return len(proofs) > 1 and UNPROVEN not in proofs and proof not in proofs
