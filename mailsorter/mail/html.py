"""What a page of HTML shows: its visible text, and what that links to.

turbohtml builds the tree as a browser would. Unlike lexbor and html5lib, it does so in linear time
however the tags are nested or left open.
"""

from functools import lru_cache
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Text

from mailsorter.mail import css
from mailsorter.mail.cascade import (
    Declared,
    Names,
    Rule,
    StyleSheet,
    cascaded,
    names_of,
    style_sheet,
)
from mailsorter.mail.css import Look

TAG_LIMIT = 100_000
# Reading a page stops after this much work: one for each element, rule or ancestor that is looked
# at, and for each 64 characters of attributes. The heaviest real page took 113,000.
WORK_LIMIT = 1_000_000
LONGEST_LINK = 300

_UNSEEN = frozenset(
    ["title", "style", "script", "template", "iframe", "noembed", "noframes", "datalist", "desc"]
)
_BLOCKS = frozenset(
    """address article aside blockquote br button caption center dd details div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr img input legend li main menu nav ol
    option p pre section select summary table td textarea th tr ul""".split()  # noqa: SIM905
)
_LINKING = {"a": "href", "area": "href", "img": "src", "form": "action"}
_TABLE_PAINT = {"bgcolor": "background-color:{}", "background": "background-image:url"}
# What HTML's own attributes say, as CSS.
_IMPLIED = {
    **dict.fromkeys(["table", "tbody", "tr", "td", "th"], _TABLE_PAINT),
    "body": _TABLE_PAINT | {"text": "color:{}"},
    "font": {"color": "color:{}", "size": "font-size:1rem"},  # Even size 0 can be read.
    "a": {"href": "color:blue"},
}


class Page(NamedTuple):
    text: str
    links: list[str]  # the addresses of its links and pictures


def read_page(markup: str, limit: int, share: float = 1) -> Page:
    """It stops once it has `limit` characters of text, or has used its `share` of the limits."""
    if len(markup) > (most_tags := int(share * TAG_LIMIT)) and markup.count("<") > most_tags:
        markup = "<".join(markup.split("<", most_tags)[:-1])
    document = turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)
    reader = _Reader(style_sheet(document.iter_elements("style")), limit, int(share * WORK_LIMIT))
    reader.read(document, Look())
    return Page(" ".join("".join(reader.pieces).split()), reader.links)


class _Reader:
    """Goes through a page in order. The parser nests no deeper than 512, so it can recurse."""

    def __init__(self, sheet: StyleSheet | None, room: int, work: int) -> None:
        self.pieces: list[str] = []
        self.links: list[str] = []
        self._sheet = sheet
        self._room, self._work_left = room, work
        self._ancestors: list[Names] = []
        self._named: dict[object, tuple[Names, list[Rule]]] = {}  # by tag, class and id

    def read(self, parent: turbohtml.Node, look: Look) -> None:
        pieces, stand_in = self.pieces, look.stand_in
        for node in parent:
            if type(node) is Text:
                pieces.append(text := node.data if stand_in is None else stand_in)
                if not text.isspace():
                    self._room -= len(text.strip())
            elif type(node) is Element and (tag := node.tag) not in _UNSEEN:
                if self._room <= 0 or self._work_left <= 0:
                    return
                own_look, breaks = self._enter(node, tag, look)
                if own_look:
                    if tag in _LINKING and (link := node.attr(_LINKING[tag])):
                        self.links.append(link[:LONGEST_LINK])
                    if breaks:
                        pieces.append(" ")
                    self.read(node, own_look)
                    if breaks:
                        pieces.append(" ")
                if self._sheet:
                    self._ancestors.pop()

    def _enter(self, element: Element, tag: str, parent: Look) -> tuple[Look | None, bool]:
        """The element's look, and whether it parts the words on either side."""
        attr = element.attr
        inline = attr("style") or ""
        implied = "" if attr("hidden") is None else "display:none"
        size = len(inline)
        if tag in _IMPLIED:
            for name, declaration in _IMPLIED[tag].items():
                if value := attr(name):
                    implied += ";" + declaration.format(value)
                    size += len(value)
        elif tag == "img" and attr("width") in ("0", "1"):
            implied = "display:inline;" + implied
        self._work_left -= 1 + size // 64
        ruled = self._ruled(self._sheet, element, tag) if self._sheet else ()
        if not (inline or implied or ruled):
            return parent, tag in _BLOCKS
        look = _recent_look if size < 1000 and len(ruled) < 10 else _look
        return look(tag, implied, ruled, inline, parent)

    def _ruled(self, sheet: StyleSheet, element: Element, tag: str) -> tuple[Declared, ...]:
        """What the sheet declares for an element, weakest first. It joins the ancestors."""
        key = _, classes, identifier = tag, element.attr("class"), element.attr("id")
        if classes or identifier:
            self._work_left -= (len(classes or "") + len(identifier or "")) // 64
        if not (known := self._named.get(key)):
            names = names_of(*key)
            rules = sheet.candidates(names)
            self._work_left -= len(rules)
            known = self._named[key] = names, sorted(one for one in rules if one.names <= names)
        names, rules = known
        ruled: tuple[Declared, ...] = ()
        for rule in rules:
            self._work_left -= 1 + len(ruled) + (len(self._ancestors) if rule.context else 0)
            if self._work_left > 0 and (not rule.context or rule.fits(self._ancestors)):
                ruled += (rule.declared,)
        self._ancestors.append(names)
        return ruled


def _look(
    tag: str, implied: str, ruled: tuple[Declared, ...], inline: str, parent: Look
) -> tuple[Look | None, bool]:
    style = cascaded(implied, ruled, inline)
    display = style.get("display", "inline-block")
    breaks = tag in _BLOCKS if display.startswith("inline-") else display != "inline" or tag == "br"
    return css.applied(style, parent), breaks


_recent_look = lru_cache(maxsize=4096)(_look)  # Mail uses the same few styles many times over.
