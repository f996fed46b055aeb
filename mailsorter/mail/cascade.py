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
Declared = tuple[tuple[str, str], ...]  # declarations, in a form that can be hashed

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
    declared: Declared

    def fits(self, ancestors: Sequence[Names]) -> bool:
        """It takes the nearest ancestor that will do for each step, and so needs one pass."""
        outwards = reversed(ancestors)
        return all(
            any(map(names.issubset, islice(outwards, 1 if directly else None)))
            for names, directly in self.context
        )


class StyleSheet:
    def __init__(self, text: str) -> None:
        self.rules: dict[str, list[Rule]] = defaultdict(list)  # by one of their names
        found = (
            (selector, tuple(declarations.items()))
            for selectors, declarations in css.rules(text)
            for selector in selectors.lower().split(",")
        )
        for order, (selector, declared) in enumerate(islice(found, SELECTOR_LIMIT)):
            if len(selector) <= LONGEST_SELECTOR and (parsed := _parsed(selector)):
                key, weight, names, context = parsed
                self.rules[key].append(Rule((*weight, order), names, context, declared))

    def candidates(self, names: Names) -> list[Rule]:
        """The rules that are filed under any of these names."""
        return [rule for name in ("*", *names) for rule in self.rules.get(name, ())]


def style_sheet(styles: Iterable[Element]) -> StyleSheet | None:
    """All of a page's `style` elements as one, or None if no rule in them matters."""
    text = "".join(map(_text_of, styles))
    sheet = _recent_sheet(text) if len(text) < 30_000 else StyleSheet(text)
    return sheet if sheet.rules else None


_recent_sheet = lru_cache(maxsize=32)(StyleSheet)  # A sender uses one sheet for all their mail.


def names_of(tag: str, classes: str | None, identifier: str | None) -> Names:
    names = [tag, *["." + name for name in (classes or "").lower().split()]]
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
    text = css.without_comments(style.text)
    text += "}" * (text.count("{") - text.count("}"))  # A block left open ends with its element.
    return f"@media {media} {{{text}}}" if _CONDITIONAL_MEDIA.search(media) else text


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
