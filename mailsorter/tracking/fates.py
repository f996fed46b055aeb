"""What became of a message, as evidence of whether the owner wants more like it."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from mailsorter.mail.folders import Flag, Role
from mailsorter.policy.history import Fate
from mailsorter.tracking.crowds import MANY
from mailsorter.tracking.records import Message, Phase, Placer

# Fewer than `MANY` were marked as read together too, if so many of them had lain for a day.
MANY_OLD = 10
DAY = 86400


def is_mass_marking(messages: Sequence[Message], now: float, settle_time: float) -> bool:
    """Whether the mail that has been read since the last look was marked so, and not opened."""
    marked = [m for m in messages if m.fate is Fate.WAITING and _flags(m) & Flag.HANDLED]
    long_ago = now - max(settle_time, DAY)
    return len(marked) >= MANY or sum(m.arrived < long_ago for m in marked) >= MANY_OLD


def fate_of(old: Message, new: Message, *, unread_before: float, mass_marked: bool) -> Fate:
    """`new` is the message after a look. Mail from before `unread_before` has had its chance."""
    flags = _flags(new)
    had_its_chance = old.placed_by is Placer.HISTORY and not old.arrivals
    had_its_chance |= old.arrived <= unread_before
    # What was known while it lay unread stands, and what the owner does from now on says nothing.
    frozen = Fate.IGNORED if had_its_chance else Fate.PUT_OFF
    is_opened = bool(flags & Flag.VALUED or (flags & Flag.SEEN and not mass_marked))

    if new.place is None:
        is_trashed = any(copy.folder.role is Role.TRASH for copy in new.copies)
        return _thrown_away(bool(flags & Flag.HANDLED)) if is_trashed else old.fate
    if new.phase is Phase.GONE or new.placed_by is Placer.PURGE:
        return _thrown_away(is_opened) if old.fate is Fate.WAITING else old.fate
    if new.place.role is Role.SPAM:
        return Fate.DOUBTED if new.placed_by is Placer.SORTER else Fate.JUNKED
    if new.place.role is Role.UNKNOWN:
        return Fate.UNTOLD
    if flags & Flag.VALUED or old.fate is Fate.READ:
        return Fate.READ
    if new.place.role is Role.BULK:
        if old.fate is Fate.UNTOLD and flags & Flag.SEEN:
            return Fate.PUT_OFF
        return old.fate if old.fate in (Fate.IGNORED, Fate.PUT_OFF) else frozen
    if old.fate in (Fate.IGNORED, Fate.PUT_OFF):
        is_opened_now = is_opened and Flag.SEEN not in old.flags
        return Fate.READ if is_opened_now and new.place.role is Role.INBOX else old.fate
    if flags & Flag.SEEN:
        return frozen if old.fate.is_ignored and not is_opened else Fate.READ
    was_delivered_here = new.placed_by in (Placer.DELIVERY, Placer.SORTER)
    return Fate.WAITING if new.place.role is Role.INBOX or was_delivered_here else Fate.SHELVED


def _thrown_away(is_opened: bool) -> Fate:
    return Fate.SKIMMED if is_opened else Fate.IGNORED


def _flags(message: Message) -> Flag:
    """Those of any copy, since a drag can leave the old flags behind or mark the new copy."""
    return reduce(or_, (copy.flags for copy in message.copies), Flag.NONE)
