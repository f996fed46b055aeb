"""The index of the owner's rules gives the answers that trying each rule in turn would."""

import random
from itertools import product

import pytest

from mailsorter.config.settings import CONDITIONS
from mailsorter.mail.headers import Headers
from mailsorter.policy.owner_rules import (
    QUESTIONS,
    Condition,
    Given,
    OwnerRule,
    RuleIndex,
    Shown,
    shadowed,
)

ADDRESSES = ["kim@a.example", "kim+news@a.example", "lee@mail.a.example", "kim@b.example"]
ENTRIES = [*ADDRESSES, "a.example", "mail.a.example", "b.example"]
TEXTS = ["bill", "your bill", "ill", "news"]
LISTS = ["dev.a.example", "web-dev.a.example", "a.example", "dev"]
is_own = {"kim@a.example"}.__contains__


def some_rules(seed):
    pick = random.Random(seed)

    def conditions(count):
        every = [
            *(
                Condition.of(key, pick.sample(ENTRIES, pick.randint(1, 2)))
                for key in ("from", "to")
            ),
            *(Condition.of(key, [pick.choice(TEXTS)]) for key in ("name", "subject")),
            *(Condition.of("header", [pick.choice(TEXTS)], name) for name in ("x-a", "x-b")),
            Condition.of("list", [pick.choice(LISTS)]),
            Condition.of("to_me", [pick.random() < 0.5]),
        ]
        return tuple(pick.sample(every, count))

    sizes = pick.choices(list(product([1, 2, 3], [0, 1, 2])), k=60)
    return [OwnerRule("A", *map(conditions, size)) for size in [*sizes, (0, 1), (1, 0)]]


def some_mail(seed):
    pick = random.Random(seed)
    for _ in range(300):
        sender, to = pick.choices(ADDRESSES, k=2)
        texts = zip(["Subject", "X-A", "X-A", "X-B"], pick.choices(TEXTS, k=4), strict=True)
        lines = [f"{name}: {text}" for name, text in texts] + [f"List-Id: <{pick.choice(LISTS)}>"]
        lines = [f"From: {pick.choice(TEXTS)} <{sender}>", f"To: {to}", *pick.sample(lines, 3)]
        yield Given(Headers("\n".join([*lines, "", ""]).encode()), [sender], is_own)


def test_every_condition_in_the_config_has_its_question():
    assert CONDITIONS.keys() == QUESTIONS.keys()


@pytest.mark.parametrize("seed", range(5))
def test_the_first_rule_that_matches_is_found(seed):
    for rules in some_rules(seed), some_rules(seed)[-5:]:
        index = RuleIndex(rules)
        for mail in some_mail(seed):
            first = next((n for n, rule in enumerate(rules) if rule.matches(Shown(mail))), None)
            assert index.first_match(*mail) == first


@pytest.mark.parametrize("seed", range(5))
def test_the_rules_that_are_covered_are_found_and_never_match_alone(seed):
    rules = some_rules(seed)
    firsts = [[earlier.covers(rule) for earlier in rules].index(True) for rule in rules]
    expected = {number: first for number, first in enumerate(firsts) if first < number}
    assert expected
    assert shadowed(rules) == expected
    for shown, (late, first) in product(map(Shown, some_mail(seed)), expected.items()):
        assert rules[first].matches(shown) or not rules[late].matches(shown)
