"""Which styles apply to an element: HTML's own attributes, then style sheets, then `style`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from turbohtml import Element, Text

from mailsorter.mail import css
from mailsorter.mail.css import Declarations

Names = frozenset[str]  # what a selector can call an element, such as td, .wide and #top
Declared = tuple[tuple[str, str], ...]  # declarations, in a form that can be hashed

STEP_LIMIT = 50_000  # in all the selectors of a sheet
LONGEST_SELECTOR = 200
CLASS_LIMIT = 10_000  # of one element

_CONDITIONAL_MEDIA = re.compile(r"print|\(", re.IGNORECASE)
# Tags, classes and ids, within or directly within each other. Other selectors are passed over.
_SELECTOR = re.compile(r"[\w.#*\s>-]+")
_STEP = re.compile(r"(>\s*+)?([^\s>]+)")
_NAME = re.compile(r"[.#]?[\w-]+")
_AS_ATTRIBUTE = re.compile(r"""\[class~?=["']?([\w-]+)["']?\]""")


@dataclass(slots=True, eq=False)
class Rule:
    """A selector, from one of its steps on. Once `div p` has met a `div`, the rest of it is `p`."""

    names: Names  # that the element must have
    directly: bool  # whether it must be a child of the element that met the step before
    rest: Rule | None
    weight: tuple[int, int, int, int]  # its ids, classes and tags, and then its place in the sheet
    declared: Declared


class Match(NamedTuple):
    declared: tuple[Declared, ...]  # for the element, weakest first
    begun: frozenset[Rule]  # the rules that its children may go on with
    tried: int  # how many rules were looked at


class StyleSheet:
    def __init__(self, text: str) -> None:
        self.rules: dict[str, list[Rule]] = defaultdict(list)  # by a name in their first step
        found = (
            (selector, declared)
            for selectors, declarations in css.rules(text)
            for declared in [tuple(declarations.items())]
            for selector in selectors.lower().split(",")
        )
        room = STEP_LIMIT
        for order, (selector, declared) in enumerate(islice(found, STEP_LIMIT)):
            if len(selector) > LONGEST_SELECTOR or not (parsed := _parsed(selector)):
                continue
            key, specificity, steps = parsed
            if (room := room - len(steps)) < 0:
                break
            rule, weight = None, (*specificity, order)
            for names, directly in reversed(steps):
                rule = Rule(names, directly, rest=rule, weight=weight, declared=declared)
            assert rule
            self.rules[key].append(rule)

    def match(self, names: Names, begun: frozenset[Rule]) -> Match:
        """`begun` is what the element's parent handed down, so no ancestor is looked at again."""
        tried = list(begun)
        for name in ("*", *names):
            tried += self.rules.get(name, ())
        met = [rule for rule in tried if rule.names <= names]
        finished = sorted([rule for rule in met if not rule.rest], key=attrgetter("weight"))
        going_on = [rule.rest for rule in met if rule.rest]
        going_on += [rule for rule in begun if not rule.directly]
        return Match(tuple([rule.declared for rule in finished]), frozenset(going_on), len(tried))


def style_sheet(styles: Iterable[Element]) -> StyleSheet | None:
    """All of a page's `style` elements as one, or None if no rule in them matters."""
    text = "".join(map(_text_of, styles))
    sheet = _recent_sheet(text) if len(text) < 30_000 else StyleSheet(text)
    return sheet if sheet.rules else None


_recent_sheet = lru_cache(maxsize=32)(StyleSheet)  # A sender uses one sheet for all their mail.


def names_of(tag: str, classes: str | None, identifier: str | None) -> Names:
    names = [tag, *["." + name for name in (classes or "").lower().split(maxsplit=CLASS_LIMIT)]]
    return frozenset([*names, "#" + identifier.lower()] if identifier else names)


def cascaded(implied: str, ruled: Iterable[Declared], inline: str) -> Declarations:
    """What the rules declare comes weakest first."""
    style = css.declarations(implied) if implied else {}
    for declared in ruled:
        style.update(declared)
    style |= css.declarations(inline)
    return style | {name[:-1]: value for name, value in style.items() if name[-1] == "!"}


def _text_of(style: Element) -> str:
    media = style.attr("media") or ""
    # In SVG these elements can nest, and each would repeat the text of all those inside it.
    text = css.without_comments("".join([node.data for node in style if type(node) is Text]))
    text += "}" * (text.count("{") - text.count("}"))  # A block left open ends with its element.
    return f"@media {media} {{{text}}}" if _CONDITIONAL_MEDIA.search(media) else text


@lru_cache(maxsize=4096)
def _parsed(selector: str) -> tuple[str, tuple[int, int, int], list[tuple[Names, bool]]] | None:
    """The name to file it under, its specificity, and its steps from the outside in."""
    selector = _AS_ATTRIBUTE.sub(r".\1", selector)
    if not _SELECTOR.fullmatch(selector) or not (found := _STEP.findall(selector)):
        return None
    steps = [(frozenset(_NAME.findall(compound)), bool(arrow)) for arrow, compound in found]
    specificity = selector.count("#"), selector.count("."), len(_NAME.findall(selector))
    return min(steps[0][0], default="*"), specificity, steps  # An id sorts first, and a tag last.
