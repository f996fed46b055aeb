"""The index of the owner's rules gives the answers that trying each rule in turn would."""

import random
from itertools import product

import pytest

from mailsorter.mail.addresses import entries_covering
from mailsorter.mail.headers import Headers
from mailsorter.policy.owner_rules import OwnerRule, RuleIndex, Shown, shadowed

ADDRESSES = ["kim@a.example", "kim+news@a.example", "lee@mail.a.example", "kim@b.example"]
ENTRIES = [*ADDRESSES, "a.example", "mail.a.example", "b.example"]
TEXTS = ["", "bill", "your bill", "ill", "news"]


def some_rules(seed):
    pick = random.Random(seed)

    def entries():
        return frozenset(pick.sample(ENTRIES, pick.choice([0, 0, 1, 2])))

    return [OwnerRule("A", entries(), entries(), *pick.choices(TEXTS, k=2)) for _ in range(40)]


@pytest.mark.parametrize("seed", range(5))
def test_the_first_rule_that_matches_is_found(seed):
    rules = some_rules(seed)
    index = RuleIndex(rules)
    for sender, to, subject, list_id in product(ADDRESSES, ADDRESSES, TEXTS, TEXTS):
        shown = Shown({*entries_covering(sender)}, {*entries_covering(to)}, subject, list_id)
        first = next((n for n, rule in enumerate(rules) if rule.matches(shown)), None)
        headers = Headers(f"To: {to}\nSubject: {subject}\nList-Id: {list_id}\n\n".encode())
        assert index.first_match(headers, [sender], lambda address: False) == first


@pytest.mark.parametrize("seed", range(5))
def test_every_rule_that_can_never_match_is_found(seed):
    rules = some_rules(seed)
    firsts = [[earlier.covers(rule) for earlier in rules].index(True) for rule in rules]
    expected = {number: first for number, first in enumerate(firsts) if first < number}
    assert expected
    assert shadowed(rules) == expected
