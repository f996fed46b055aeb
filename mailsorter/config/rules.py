"""The `rules` in a config: from what was read to what `policy` runs."""

from collections.abc import Sequence
from typing import Any

from mailsorter.config.reader import BROKEN, Keys, Reader
from mailsorter.mail.addresses import respelt
from mailsorter.policy.owner_rules import OwnerRule, comparable

CONDITIONS = ("from", "to", "subject", "list")


def read_rules(reader: Reader, keys: Keys, blocks: Sequence[Any]) -> tuple[OwnerRule, ...]:
    rules = []
    for number, block in enumerate(blocks, start=1):
        here = (*keys, str(number))
        if block is BROKEN or BROKEN in block.values() or here in reader.misspelt:
            continue
        # An empty condition would always hold, and so move far more than was meant.
        if empty := [key for key, value in block.items() if not value]:
            reader.complain((*here, empty[0]), "is empty. Fill it in, or remove it.")
        elif "folder" not in block:
            reader.complain(here, "needs a folder.")
        elif block.keys().isdisjoint(CONDITIONS):
            reader.complain(here, f"needs a condition: one or more of {', '.join(CONDITIONS)}.")
        else:
            rules.append(_rule(block))
    return tuple(rules)


def _rule(block: dict[str, Any]) -> OwnerRule:
    return OwnerRule(
        block["folder"],
        senders=frozenset(map(respelt, block.get("from", ()))),
        recipients=frozenset(map(respelt, block.get("to", ()))),
        subject=comparable(block.get("subject", "")),
        list_id=comparable(block.get("list", "")),
    )
