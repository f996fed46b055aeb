"""Bulk or not: the chance that a machine sent it, times the chance that it will be left unread.

The first comes from signs in the message. The second is learned from what the owner has done with
the sender's mail, starting from what they do with other mailings. Nothing has to warm up.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

from mailsorter.mail.signs import Sign

# Each is what a sign adds to the log odds of a machine. They are set by how easily a person's
# mail can show the sign, so that no single weak one is enough.
WITH_NO_SIGNS = -2.0
WEIGHTS = {
    Sign.UNSUBSCRIBE_HEADER: 4.5,
    Sign.BULK_HEADER: 4.0,
    Sign.NO_REPLY: 4.0,
    Sign.OPT_OUT: 2.5,
    Sign.CAMPAIGN_HEADER: 2.5,
    Sign.ROLE_ADDRESS: 2.0,
    Sign.MANY_LINKS: 1.5,
    Sign.TRACKING: 1.2,
    Sign.MAILING_DOMAIN: 0.7,
    Sign.REPLY: -5.0,
    Sign.MAIL_CLIENT: -4.0,
    Sign.PERSONAL_ADDRESS: -2.0,
    Sign.LETTER: -3.0,  # It offsets the links and the small print of a company's signature.
}
NEVER_OPENED = 4  # So many unread messages, and none read, are a sign of a machine too...
NEVER_OPENED_WEIGHT = 2.0  # ...but a person can be ignored, so that is not enough alone.

USUALLY_UNREAD = 0.9  # This share of mailings is taken to go unread, until the owner shows better.
USUAL_SENDERS = 50  # The owner's habit counts as much as that guess once it covers so many senders.


class Habit(NamedTuple):
    """What the owner did with some messages."""

    read: int = 0
    unread: int = 0

    @property
    def total(self) -> int:
        return self.read + self.unread


def machine_odds(signs: Collection[Sign]) -> float:
    """The log odds that a machine sent it."""
    return WITH_NO_SIGNS + sum(WEIGHTS[sign] for sign in signs)


def bulk_odds(machine: float, with_sender: Habit, with_mailings: Habit) -> float:
    """The log odds of bulk. `with_mailings` has one message from each of many senders."""
    if with_sender.unread >= NEVER_OPENED and not with_sender.read:
        machine += NEVER_OPENED_WEIGHT
    usual = (with_mailings.unread + USUALLY_UNREAD * USUAL_SENDERS) / (
        with_mailings.total + USUAL_SENDERS
    )
    unread = (with_sender.unread + usual) / (with_sender.total + 1)
    chance = unread / (1 + math.exp(-machine))
    return math.log(chance / (1 - chance))
