"""The `rules` in the config: conditions on a message's headers, and the folder that it goes to."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from mailsorter.mail.addresses import entries_covering, is_on
from mailsorter.mail.headers import Headers
from mailsorter.policy.verdict import Outcome

RECIPIENT_HEADERS = ("to", "cc", "delivered-to", "x-original-to")

Shelf = dict[str, list[int]]  # the positions of rules, by what one of their conditions asks for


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

    def covers(self, other: OwnerRule) -> bool:
        """Whether it matches all that the other does."""
        return (
            self.subject in other.subject
            and self.list_id in other.list_id
            and _covers(self.senders, other.senders)
            and _covers(self.recipients, other.recipients)
        )


class RuleIndex:
    """Each rule is filed under one of its conditions, so a message is tried against only a few."""

    def __init__(self, rules: Sequence[OwnerRule]) -> None:
        self._rules = rules
        self._wants_recipients = any(rule.recipients for rule in rules)  # They are slow to parse.
        self._by_sender: Shelf = {}
        self._by_recipient: Shelf = {}
        self._by_subject: Shelf = {}
        self._by_list: Shelf = {}
        for number, rule in enumerate(rules):
            self._file(number, rule)

    def first_match(
        self, headers: Headers, senders: Iterable[str], is_own: Callable[[str], bool]
    ) -> int | None:
        """The position of the first rule whose conditions all hold."""
        shown = Shown(
            _entries(senders),
            _entries(headers.addresses(*RECIPIENT_HEADERS) if self._wants_recipients else ()),
            comparable(headers.decoded("subject")),
            comparable(headers.decoded("list-id")),
        )
        return next((n for n in self._candidates(shown) if self._rules[n].matches(shown)), None)

    def first_covering(self, rule: OwnerRule) -> int | None:
        """The position of the first rule that matches all that this one does."""
        shown = Shown(_entries(rule.senders), _entries(rule.recipients), rule.subject, rule.list_id)
        return next((n for n in self._candidates(shown) if self._rules[n].covers(rule)), None)

    def _file(self, number: int, rule: OwnerRule) -> None:
        """Under the condition that the fewest rules share."""
        conditions: list[tuple[Shelf, Collection[str]]] = [
            (self._by_sender, rule.senders),
            (self._by_recipient, rule.recipients),
            (self._by_subject, rule.subject and [rule.subject]),
            (self._by_list, rule.list_id and [rule.list_id]),
        ]
        shelf, keys = min(
            ((shelf, keys) for shelf, keys in conditions if keys),
            key=lambda one: sum(len(one[0].get(key, ())) for key in one[1]),
            default=(self._by_subject, [""]),
        )
        for key in keys:
            shelf.setdefault(key, []).append(number)

    def _candidates(self, shown: Shown) -> list[int]:
        found = [self._by_sender.get(entry, ()) for entry in shown.senders]
        found += [self._by_recipient.get(entry, ()) for entry in shown.recipients]
        for shelf, text in ((self._by_subject, shown.subject), (self._by_list, shown.list_id)):
            found += (
                [shelf[part] for part in shelf if part in text] if text else [shelf.get("", ())]
            )
        return sorted(chain.from_iterable(found))


def shadowed(rules: Sequence[OwnerRule]) -> dict[int, int]:
    """For each rule that can never match, the position of an earlier one that takes its mail."""
    firsts = enumerate(map(RuleIndex(rules).first_covering, rules))
    return {number: first for number, first in firsts if first is not None and first < number}


def comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _entries(addresses: Iterable[str]) -> set[str]:
    return {entry for address in addresses for entry in entries_covering(address)}


def _covers(entries: frozenset[str], others: frozenset[str]) -> bool:
    return not entries or (bool(others) and all(is_on(entries, other) for other in others))
