"""Which styles apply to an element: HTML's own attributes, then style sheets, then `style`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from mailsorter.mail import css
from mailsorter.mail.css import Declarations

Names = frozenset[str]  # what a selector can call an element, such as td, .wide and #top

SELECTOR_LIMIT = 50_000
LONGEST_SELECTOR = 200

_CONDITIONAL_MEDIA = re.compile(r"print|\(", re.IGNORECASE)
# Tags, classes and ids, within or directly within each other. Other selectors are passed over.
_SELECTOR = re.compile(r"[\w.#*\s>-]+")
_STEP = re.compile(r"(>?)\s*([^\s>]+)")
_NAME = re.compile(r"[.#]?[\w-]+")
_AS_ATTRIBUTE = re.compile(r"""\[class~?=["']?([\w-]+)["']?\]""")


class Rule(NamedTuple):
    weight: tuple[int, int, int, int]  # its ids, classes and tags, and then its place in the sheet
    names: Names  # that the element must have
    # What must be around it, from the inside out: names, and whether directly around.
    context: tuple[tuple[Names, bool], ...]
    declarations: Declarations

    def fits(self, ancestors: Sequence[Names]) -> bool:
        """It takes the nearest ancestor that will do for each step, and so needs one pass."""
        outwards = reversed(ancestors)
        return all(
            any(map(names.issubset, islice(outwards, 1 if directly else None)))
            for names, directly in self.context
        )


class StyleSheets:
    def __init__(self, styles: Iterable[Element]) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)  # by one of their names
        found = (
            (selector, declarations)
            for style in styles
            for selectors, declarations in css.rules(_sheet(style))
            for selector in selectors.lower().split(",")
        )
        for order, (selector, declarations) in enumerate(islice(found, SELECTOR_LIMIT)):
            if len(selector) <= LONGEST_SELECTOR and (parsed := _parsed(selector)):
                key, weight, names, context = parsed
                self._rules[key].append(Rule((*weight, order), names, context, declarations))

    def __bool__(self) -> bool:
        return bool(self._rules)

    def candidates(self, names: Names) -> list[Rule]:
        """The rules that are filed under any of these names."""
        return [rule for name in ("*", *names) for rule in self._rules.get(name, ())]


def names_of(tag: str, classes: str | None, identifier: str | None) -> Names:
    names = [tag, *["." + name for name in (classes or "").lower().split()]]
    return frozenset([*names, "#" + identifier.lower()] if identifier else names)


def cascaded(implied: str, rules: Iterable[Rule], inline: str) -> Declarations:
    """`rules` come weakest first."""
    style = dict(css.declarations(implied))
    for rule in rules:
        style |= rule.declarations
    style |= css.declarations(inline)
    return style | {name[:-1]: value for name, value in style.items() if name[-1] == "!"}


def _sheet(style: Element) -> str:
    media = style.attr("media") or ""
    return f"@media {media} {{{style.text}}}" if _CONDITIONAL_MEDIA.search(media) else style.text


@lru_cache(maxsize=4096)
def _parsed(
    selector: str,
) -> tuple[str, tuple[int, int, int], Names, tuple[tuple[Names, bool], ...]] | None:
    selector = _AS_ATTRIBUTE.sub(r".\1", selector)
    if not _SELECTOR.fullmatch(selector) or not (steps := _STEP.findall(selector)[::-1]):
        return None
    own, *outer = (frozenset(_NAME.findall(compound)) for _, compound in steps)
    context = tuple(zip(outer, (bool(arrow) for arrow, _ in steps), strict=False))
    weight = selector.count("#"), selector.count("."), len(_NAME.findall(selector))
    return min(own, default="*"), weight, own, context  # An id sorts first, and a tag last.
