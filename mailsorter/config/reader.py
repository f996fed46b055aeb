"""YAML -> values of the right kinds, noting every mistake and its line on the way.

A value may be a password typed in the wrong place, so no complaint quotes one.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mailsorter.config.kinds import Block, Blocks, Kind, ListOf, MapOf, Scalar, suggestion
from mailsorter.config.places import absolute
from mailsorter.config.settings import ACCOUNT, FILE

Keys = tuple[str, ...]  # the way from the top of the file to one value

BROKEN: Any = object()  # stands for a value whose mistake is already noted
QUOTE_IT = "Put 'single quotes' round a value that starts with a symbol or holds ': '."
YAML_TAG = "tag:yaml.org,2002:"

# What other mail programs call these settings.
OTHER_NAMES = {
    "server": "host",
    "user": "username",
    "login": "username",
    "email": "username",
    "ssl": "security",
    "tls": "security",
    "starttls": "security",
    "junk_folder": "spam_folder",
    "folders": "file_into",
    "filters": "rules",
    "sender": "from",
    "recipient": "to",
    "list_id": "list",
    "display_name": "name",
    "from_name": "name",
    "except": "unless",
    "not": "unless",
    "move": "folder",
    "move_to": "folder",
    "whitelist": "allow",
    "blacklist": "block",
}


class Mistake(NamedTuple):
    line: int
    text: str


class Reader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder  # where relative paths start
        self.mistakes: list[Mistake] = []
        self.lines: dict[Keys, int] = {}
        self.misspelt: set[Keys] = set()  # what the unknown keys were probably meant to be

    def complain(self, keys: Keys, text: str, line: int | None = None) -> Any:
        where = ".".join(keys) + ": " if keys else ""
        self.mistakes.append(Mistake(line or self.lines.get(keys, 1), where + text))
        return BROKEN

    def read_file(self, source: bytes) -> Any:
        try:
            root = yaml.compose(source, yaml.CSafeLoader)
        except yaml.reader.ReaderError as error:
            line = source.count(b"\n", 0, error.position) + 1
            return self.complain((), "this is not plain text. Save the file as UTF-8.", line)
        except yaml.MarkedYAMLError as error:
            return self._complain_of_syntax(error)
        return self._read(FILE, root, ()) if root else None

    def _complain_of_syntax(self, error: yaml.MarkedYAMLError) -> Any:
        marks = [mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark]
        # In a block the problem is where it is seen. A quote or a bracket was left open earlier.
        line = marks[-1] if "block" in (error.context or "") else marks[0]
        advice = f"Check the indentation, and for a space after each colon. {QUOTE_IT}"
        return self.complain((), f"this is not valid YAML ({error.problem}). {advice}", line)

    def _read(self, kind: Kind, node: Node, keys: Keys) -> Any:
        """The value, or None if it is left empty, or BROKEN."""
        if not node.tag.startswith(YAML_TAG):
            return self.complain(keys, f"YAML takes a leading ! for a tag. {QUOTE_IT}")
        verbatim = isinstance(kind, Scalar) and kind.verbatim
        if node.tag == f"{YAML_TAG}null" and not (verbatim and node.value):
            return None
        if isinstance(kind, Scalar):
            return self._scalar(kind, node, keys)
        if isinstance(kind, ListOf):
            nodes = node.value if isinstance(node, SequenceNode) else [node]
            items = [self._scalar(kind.item, each, keys) for each in nodes]
            return BROKEN if BROKEN in items else tuple(items)
        if isinstance(kind, Blocks):
            return self._blocks(kind, node, keys)
        if not isinstance(node, MappingNode):
            if kind is ACCOUNT and keys[-1] in ACCOUNT.settings:
                return self.complain(keys, "is a setting. Indent it under its account.")
            braces = " On one line, write {key: value}." * isinstance(node, ScalarNode)
            return self.complain(
                keys, f"expected indented `key: value` lines, with no dashes.{braces}"
            )
        return self._mapping(kind, node, keys)

    def _blocks(self, kind: Blocks, node: Node, keys: Keys) -> Any:
        if not isinstance(node, SequenceNode):
            return self.complain(keys, "expected a list, with a dash before each item.")
        if len(node.value) > kind.most:
            return self.complain(
                keys, f"has {len(node.value):,} items. The limit is {kind.most:,}."
            )
        items = []
        for number, item in enumerate(node.value, start=1):
            self.lines[here := (*keys, str(number))] = _line(item)
            items.append(self._read(kind.item, item, here) or {})
        return tuple(items)

    def _scalar(self, kind: Scalar, node: Node, keys: Keys) -> Any:
        if not isinstance(node, ScalarNode):
            return self.complain(keys, f"expected a single value. {QUOTE_IT}", _line(node))
        value = self._parse(kind.parse, node, keys)
        return absolute(value, self.folder) if isinstance(value, Path) else value

    def _parse(self, parse: Callable[[str], Any], node: Node, keys: Keys) -> Any:
        try:
            return parse(node.value)
        except ValueError as error:
            return self.complain(keys, str(error), _line(node))

    def _mapping(self, kind: Block | MapOf, node: Node, keys: Keys) -> dict[str, Any]:
        values = {}
        for key_node, value_node in node.value:
            key = self._key(kind, key_node, keys)
            if key is BROKEN:
                continue
            here = (*keys, key)
            if key in values:
                repeated = f"is already set on line {self.lines[here]}. Keep one of the two."
                self.complain(here, repeated, _line(key_node))
            self.lines[here] = _line(key_node)
            inner = kind.value if isinstance(kind, MapOf) else kind.settings[key].kind
            values[key] = self._read(inner, value_node, here)
        return values

    def _key(self, kind: Block | MapOf, node: Node, keys: Keys) -> Any:
        if not isinstance(node, ScalarNode):
            return self.complain(keys, f"expected a key. {QUOTE_IT}", _line(node))
        if isinstance(kind, MapOf):
            return self._parse(kind.name, node, keys)
        if node.value in kind.settings:
            return node.value
        # What follows the first word may be a password that lost its `: `.
        word = re.split(r"[^\w<-]", node.value)[0]
        if kind is FILE and word in ACCOUNT.settings and word not in FILE.settings:
            advice = " Indent it under an account, or under defaults."
        elif word == "<<":
            advice = " Put the settings that accounts share under defaults."
        else:
            advice = suggestion(OTHER_NAMES.get(word.lower(), word), kind.settings)
        if not advice:  # Nothing says that it is a key at all, so it is not shown.
            known = ", ".join(kind.settings)
            return self.complain(keys, f"unknown key. The keys here are {known}.", _line(node))
        self.misspelt.add(keys)
        return self.complain((*keys, word), f"unknown key.{advice}", _line(node))


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1
