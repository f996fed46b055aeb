"""One drag settles a sender: which drags do, under which names, and where that sends mail."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, Self

from mailsorter.learning.bulk import machine_odds
from mailsorter.mail.addresses import organisation
from mailsorter.mail.mailbox import Role
from mailsorter.mail.origin import Origin
from mailsorter.mail.traits import Traits
from mailsorter.policy.senders import History

DRAGS_REMEMBERED = 5  # for each name
# To go back to an earlier place may be a change of mind. To do it twice is a split.
SPLIT_RETURNS = 2


class Destination(NamedTuple):
    """Where a sender's mail is to go."""

    role: Role  # spam, bulk, inbox or file_into
    path: str = ""  # only for file_into

    @classmethod
    def at(cls, role: Role, path: str) -> Self:
        return cls(role, path if role is Role.FILED else "")


class Settlement(NamedTuple):
    """What one drag said about its sender."""

    destination: Destination
    by_machine: bool  # A person who is settled out of spam or bulk can still be filed.
    proof: str = ""  # see `proof_of`
    number: int = 0  # Once it is remembered: a later drag has a higher one.


def settlement_of(
    left: Role, reached: Destination, origin: Origin, traits: Traits
) -> tuple[list[str], Settlement] | None:
    """The names that a drag settles, and how. None if it says nothing about the sender."""
    by_machine = bool(origin.discussion) or machine_odds(traits.signs) >= 0
    if not (destination := _destination_meant(left, reached, by_machine=by_machine)):
        return None
    about_spam = Role.SPAM in (left, destination.role) or left is Role.UNKNOWN
    if origin.discussion and not about_spam:
        return [origin.discussion], Settlement(destination, by_machine)
    if origin.forged or not origin.sender:
        return None
    # One post says something about its author, and nothing about the list.
    by_machine &= not origin.discussion
    names = [origin.sender]
    if by_machine:
        names += [
            origin.brand,
            origin.signed_brand,
            newsletter_of(origin) if _speaks_for_list(origin, destination) else "",
        ]
    elif destination.role is Role.FILED:
        destination = Destination(Role.INBOX)
    return list(filter(None, names)), Settlement(destination, by_machine, proof_of(origin))


def newsletter_of(origin: Origin) -> str:
    """Anyone can copy a List-Id, but not the domain that is vouched for with it."""
    if origin.newsletter and origin.verifier:
        return f"{origin.newsletter} from {organisation(origin.sender)}"
    return origin.newsletter


def proof_of(origin: Origin) -> str:
    """Mail from one address is kept apart by who vouches for it, and by which list it came."""
    return f"{origin.verifier} {origin.via}".strip()


def standing(settlements: Sequence[Settlement], proof: str, history: History) -> Settlement | None:
    """What a name's drags, newest first, come to for a message with this proof."""
    # Mail that nobody vouches for gains nothing from a verified sender, but shares their fate.
    own = [
        one
        for one in settlements
        if one.proof == proof or (not proof and one.destination.role is Role.SPAM)
    ]
    destinations = [one.destination for one in own]
    if not own or _runs(destinations) - len(set(destinations)) >= SPLIT_RETURNS:
        return None
    filed = [
        one.folder for one in history.recent if one.role is Role.FILED and not one.moved_by_sorter
    ]
    return None if own[0].destination.role is Role.FILED and _runs(filed) > 2 else own[0]


def _destination_meant(left: Role, reached: Destination, *, by_machine: bool) -> Destination | None:
    if reached.role in (Role.SPAM, Role.BULK) or (reached.role is Role.FILED and by_machine):
        return reached
    rescued = left in (Role.SPAM, Role.UNKNOWN) and reached.role.is_kept
    # To archive bulk mail is to be done with it, and no wish to see the next in the inbox.
    unbulked = left is Role.BULK and reached.role in (Role.INBOX, Role.FILED)
    unfiled = left is Role.FILED and reached.role is Role.INBOX and by_machine
    return Destination(Role.INBOX) if rescued or unbulked or unfiled else None


def _speaks_for_list(origin: Origin, destination: Destination) -> bool:
    """A list that takes posts may not say so, and junking one post must not junk them all."""
    if destination.role is not Role.SPAM:
        return True
    return organisation(origin.newsletter.rpartition(" ")[2]) == organisation(origin.sender)


def _runs(places: Sequence[object]) -> int:
    return sum(1 for _ in groupby(places))
