"""The `rules` in the config: conditions on a message's headers, and the folder that it goes to.

To add a condition, give it a row in `QUESTIONS` here and one in `CONDITIONS` in
`config/settings.py`. Matching, `unless`, the index, `check` and the schema follow from those.
"""

import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from mailsorter.mail.addresses import entries_covering, mailboxes, respelt
from mailsorter.mail.decoding import decoded_header
from mailsorter.mail.headers import Headers
from mailsorter.policy.verdict import Outcome

# An alias in Bcc shows only in what servers add as they deliver, and each has its own header.
RECIPIENT_HEADERS = (
    *("to", "cc", "bcc", "resent-to", "resent-cc", "delivered-to", "x-delivered-to"),
    *("envelope-to", "x-envelope-to", "x-original-to", "original-recipient", "x-rcpt-to"),
)

_AS_TYPED = str.maketrans(
    dict.fromkeys("‘’‚‛‹›ʼʻ′´`", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("‐‑‒–—―−﹘", "-")
)


def comparable(text: str) -> str:
    """Without the differences that nobody means: case, spacing and typography."""
    if not text.isascii() or "`" in text:
        text = unicodedata.normalize("NFKC", text.translate(_AS_TYPED)).casefold()
        # Turkish has a dotted and a dotless i in each case, so all four count as one letter.
        text = text.replace("i\N{COMBINING DOT ABOVE}", "i").replace("ı", "i")
    spaced = " ".join(text.lower().split())
    return spaced.replace('" ', '"').replace(' "', '"')  # French has spaces inside its quotes.


def is_addressed_to_owner(headers: Headers, is_own: Callable[[str], bool]) -> bool:
    """Whether an address of the owner's is in To or Cc.

    The login may be no address, but the server says to which one it delivered. A list's own
    server says so too, further down.
    """
    delivered = headers.addresses("delivered-to")
    posts_to = headers.text("list-post").lower()
    named = _addresses(headers, "to", "cc")
    return any(is_own(one) or (one in delivered and one not in posts_to) for one in named)


class Given(NamedTuple):
    """What the rules are told of a message."""

    headers: Headers
    senders: Iterable[str]
    is_own: Callable[[str], bool]


class Comparison(NamedTuple):
    """A value in a rule is found if `wanted(value) in shown(the message's values)`."""

    wanted: Callable[[str], str]
    shown: Callable[[Iterable[str]], Container[str]]  # a set, or a text


class _ListId(str):
    """It holds any piece of its description, but only whole labels of its id."""

    def __contains__(self, wanted: object) -> bool:
        text, piece = str(self), str(wanted)
        if piece not in text.rpartition("<")[2]:
            return piece in text
        start = r"(?<![\w-])" if piece[0].isalnum() else ""
        end = r"(?![\w-])" if piece[-1].isalnum() else ""
        return bool(re.search(start + re.escape(piece) + end, text))


_covering = lru_cache(maxsize=1024)(entries_covering)  # The same addresses come again and again.


def _entries(addresses: Iterable[str]) -> set[str]:
    return {entry for address in addresses for entry in _covering(address)}


def _lines(texts: Iterable[str]) -> str:
    """No text in a rule has a line break, so none is found across two of these."""
    return "\n".join(map(comparable, texts))


def _addresses(headers: Headers, *names: str) -> list[str]:
    found = []
    for name in filter(headers.__contains__, names):
        found += headers.addresses(name)  # Only the topmost is read to its full length.
        for repeat in headers.every(name)[1:]:
            found += [one.address for one in mailboxes(repeat)]
    return found


def _display_names(headers: Headers) -> list[str]:
    """What stands before the address counts too, since an unquoted comma cuts a name short."""
    before, bracket, _ = headers.decoded("from").partition("<")
    return [before if bracket else "", *_decoded(one.name for one in headers.from_mailboxes)]


def _decoded(texts: Iterable[str]) -> list[str]:
    return [decoded_header(text.encode()) for text in texts]


ADDRESS = Comparison(respelt, _entries)
TEXT = Comparison(comparable, _lines)
LIST_ID = Comparison(comparable, lambda texts: _ListId(_lines(texts)))
EXACT = Comparison(str, set)

# For each condition, how it compares and what it reads. Only `header` is given a header's name.
QUESTIONS: dict[str, tuple[Comparison, Callable[[Given, str], Iterable[str]]]] = {
    "from": (ADDRESS, lambda mail, _: mail.senders),
    "name": (TEXT, lambda mail, _: _display_names(mail.headers)),
    "to": (ADDRESS, lambda mail, _: _addresses(mail.headers, *RECIPIENT_HEADERS)),
    "to_me": (EXACT, lambda mail, _: [str(is_addressed_to_owner(mail.headers, mail.is_own))]),
    "subject": (TEXT, lambda mail, _: [mail.headers.decoded("subject")]),
    "list": (LIST_ID, lambda mail, _: [mail.headers.decoded("list-id")]),
    "header": (TEXT, lambda mail, name: _decoded(mail.headers.every(name))),
}

Topic = tuple[str, str]  # a key of QUESTIONS, and a header's name or nothing


class Shown(dict[Topic, Container[str]]):
    """What a message shows on each topic. It is read only if a rule asks, and then only once."""

    def __init__(self, mail: Given) -> None:
        self._mail = mail

    def __missing__(self, topic: Topic) -> Container[str]:
        key, header = topic
        comparison, read = QUESTIONS[key]
        self[topic] = shown = comparison.shown(read(self._mail, header))
        return shown


class Condition(NamedTuple):
    topic: Topic
    wanted: frozenset[str]  # Any one will do.

    @classmethod
    def of(cls, key: str, values: Iterable[object], header: str = "") -> Condition:
        comparison, _ = QUESTIONS[key]
        return cls((key, header), frozenset(map(comparison.wanted, map(str, values))))

    def holds(self, shown: Container[str]) -> bool:
        if isinstance(shown, set):
            return not self.wanted.isdisjoint(shown)
        return any(one in shown for one in self.wanted)

    def least_shown(self) -> list[Container[str]]:
        """A message that meets it shows at least one of these."""
        comparison, _ = QUESTIONS[self.topic[0]]
        return [comparison.shown([one]) for one in self.wanted]

    def follows_from(self, other: Condition) -> bool:
        return self.topic == other.topic and all(map(self.holds, other.least_shown()))


@dataclass(frozen=True, slots=True)
class OwnerRule:
    folder: str
    conditions: tuple[Condition, ...] = ()
    unless: tuple[Condition, ...] = ()  # If there are any and all hold, it does not match.
    outcome: Outcome = Outcome.GOOD  # It follows from the role of the folder.

    @property
    def senders(self) -> frozenset[str]:
        return dict(self.conditions).get(("from", ""), frozenset())

    @property
    def stops_itself(self) -> bool:
        return bool(self.unless) and _follow(self.unless, self.conditions)

    def matches(self, shown: Shown) -> bool:
        is_met = _all_hold(self.conditions, shown)
        return is_met and not (self.unless and _all_hold(self.unless, shown))

    def covers(self, other: OwnerRule) -> bool:
        """Whether it is sure to match all that the other does."""
        if not _follow(self.conditions, other.conditions):
            return False
        # Whatever it lets by, the other must let by too.
        return not self.unless or (
            bool(other.unless) and _follow(other.unless, self.unless + other.conditions)
        )


def _all_hold(conditions: Iterable[Condition], shown: Shown) -> bool:
    return all(one.holds(shown[one.topic]) for one in conditions)


def _follow(conditions: Iterable[Condition], given: Sequence[Condition]) -> bool:
    return all(any(map(one.follows_from, given)) for one in conditions)


class RuleIndex:
    """Each rule is filed under one of its conditions, so a message is tried against only a few."""

    def __init__(self, rules: Sequence[OwnerRule]) -> None:
        self._rules = rules
        self._shelves: dict[Topic, dict[str, list[int]]] = {}  # positions, by what is wanted
        self._unfiled: list[int] = []  # These have only an `unless`.
        for number, rule in enumerate(rules):
            if not rule.conditions:
                self._unfiled.append(number)
                continue
            topic, wanted = min(rule.conditions, key=self._sharers)
            for one in wanted:
                self._shelves.setdefault(topic, {}).setdefault(one, []).append(number)

    def first_match(
        self, headers: Headers, senders: Iterable[str], is_own: Callable[[str], bool]
    ) -> int | None:
        """The position of the first rule that matches."""
        shown = Shown(Given(headers, senders, is_own))
        topics = [topic for topic in self._shelves if not topic[1] or topic[1] in headers]
        candidates = self._candidates([(topic, shown[topic]) for topic in topics])
        return next((n for n in candidates if self._rules[n].matches(shown)), None)

    def first_covering(self, number: int) -> int | None:
        """The position of the first earlier rule that matches all that this one does."""
        rule = self._rules[number]
        candidates = self._candidates((one.topic, one.least_shown()[0]) for one in rule.conditions)
        return next((n for n in candidates if n < number and self._rules[n].covers(rule)), None)

    def _sharers(self, condition: Condition) -> int:
        shelf = self._shelves.get(condition.topic, {})
        return sum(len(shelf.get(one, ())) for one in condition.wanted)

    def _candidates(self, shown_by_topic: Iterable[tuple[Topic, Container[str]]]) -> list[int]:
        found = [self._unfiled]
        for topic, shown in shown_by_topic:
            shelf = self._shelves.get(topic, {})
            if isinstance(shown, set):
                found += [shelf[entry] for entry in shown if entry in shelf]
            elif text := str(shown):
                found += [shelf[piece] for piece in shelf if piece in text]
        return sorted(chain.from_iterable(found))


def shadowed(rules: Sequence[OwnerRule]) -> dict[int, int]:
    """For each rule that can never match, the position of an earlier one that takes its mail."""
    firsts = enumerate(map(RuleIndex(rules).first_covering, range(len(rules))))
    return {number: first for number, first in firsts if first is not None}
