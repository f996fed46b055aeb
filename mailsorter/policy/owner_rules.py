"""The `rules` in the config: conditions on a message's headers, and the folder that it goes to."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mailsorter.mail.addresses import entries_covering, is_on
from mailsorter.mail.headers import Headers
from mailsorter.policy.verdict import Outcome

RECIPIENT_HEADERS = ("to", "cc", "delivered-to", "x-original-to")


class Shown(NamedTuple):
    """What a message shows to the rules."""

    senders: set[str]  # every entry that would cover its sender
    recipients: set[str]
    subject: str
    list_id: str


@dataclass(frozen=True, slots=True)
class OwnerRule:
    """An empty condition always holds. Addresses are `respelt`, and text is `comparable`."""

    folder: str
    senders: frozenset[str] = frozenset()
    recipients: frozenset[str] = frozenset()
    subject: str = ""
    list_id: str = ""
    outcome: Outcome = Outcome.GOOD  # It follows from the role of the folder.

    def matches(self, shown: Shown) -> bool:
        return (
            not (self.senders and self.senders.isdisjoint(shown.senders))
            and not (self.recipients and self.recipients.isdisjoint(shown.recipients))
            and self.subject in shown.subject
            and self.list_id in shown.list_id
        )

    def covers(self, other: "OwnerRule") -> bool:
        """Whether it matches all that the other does."""
        return (
            self.subject in other.subject
            and self.list_id in other.list_id
            and _covers(self.senders, other.senders)
            and _covers(self.recipients, other.recipients)
        )


def first_match(rules: Sequence[OwnerRule], headers: Headers, senders: Iterable[str]) -> int | None:
    """The position of the first rule whose conditions all hold."""
    wants_recipients = any(rule.recipients for rule in rules)  # They are slow to parse.
    shown = Shown(
        _entries(senders),
        _entries(headers.addresses(*RECIPIENT_HEADERS) if wants_recipients else ()),
        comparable(headers.decoded("subject")),
        comparable(headers.decoded("list-id")),
    )
    return next((number for number, rule in enumerate(rules) if rule.matches(shown)), None)


def shadowed(rules: Sequence[OwnerRule]) -> dict[int, int]:
    """For each rule that can never match, the position of an earlier one that takes its mail."""
    firsts = {
        number: next(first for first, earlier in enumerate(rules) if earlier.covers(rule))
        for number, rule in enumerate(rules)
    }
    return {number: first for number, first in firsts.items() if first < number}


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _entries(addresses: Iterable[str]) -> set[str]:
    return {entry for address in addresses for entry in entries_covering(address)}


def _covers(entries: frozenset[str], others: frozenset[str]) -> bool:
    return not entries or (bool(others) and all(is_on(entries, other) for other in others))
