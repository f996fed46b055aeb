"""What a page of HTML shows: its visible text, and what that links to.

turbohtml builds the tree as a browser would. Unlike lexbor and html5lib, it does so in linear time
however the tags are nested or left open.
"""

import re
from collections.abc import Container
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Text

from mailsorter.mail import css
from mailsorter.mail.css import Begun, Declared, Look, Ruled, StyleSheet

# Reading a page stops after this much work: one for each element or rule that is looked at, and for
# each 64 characters of attributes. The heaviest real page took 8,000.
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
_TABLE_PAINT = [("bgcolor", "background-color:{}"), ("background", "background-image:url")]
# What HTML's own attributes say, as CSS.
_IMPLIED = {
    **dict.fromkeys(["table", "tbody", "tr", "td", "th"], _TABLE_PAINT),
    "body": [*_TABLE_PAINT, ("text", "color:{}")],
    "font": [("color", "color:{}"), ("size", "font-size:1rem")],  # Even size 0 can be read.
}

# The parser sets no bound on its own memory. Crafted markup makes it take 2 kB for a tag, 300 bytes
# for an attribute and 40 for a character.
TAG_LIMIT = 30_000  # No real page had 3,000.
GAP_LIMIT = 200_000  # Each attribute follows a gap.
LENGTH_LIMIT = 1_500_000  # characters, once long runs are shortened
RUN_END = 100_000  # characters that are kept at each end of a long run between two tags

_GAP = re.compile(r"""[\s/"']+""")


_Named = tuple[str, str | None, str | None, Begun]  # a tag, its class and id, and its surroundings


class Page(NamedTuple):
    text: str
    links: list[str]  # the addresses of its links and pictures


def read_page(markup: str, limit: int, share: float = 1) -> Page:
    """It stops once it has `limit` characters of text, or has used its `share` of the limits."""
    markup = _within_limits(markup, share)
    document = turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)
    reader = _Reader(
        css.style_sheet(document.iter_elements("style")), limit, int(share * WORK_LIMIT)
    )
    reader.read(document, css.PLAIN, frozenset())
    words = "".join(reader.pieces).split(maxsplit=limit)[:limit]
    return Page(" ".join(words), reader.links)


class _Reader:
    """Goes through a page in order. The parser nests no deeper than 512, so it can recurse."""

    def __init__(self, sheet: StyleSheet | None, room: int, work: int) -> None:
        self.pieces: list[str] = []
        self.links: list[str] = []
        self._sheet = sheet
        self._room, self._work_left = room, work
        # A page has many elements that are named alike.
        self._matches: dict[_Named, tuple[Ruled, Begun]] = {}
        # Equal sets are made one object, or each look-up of a match would compare them whole.
        self._begun: dict[Begun, Begun] = {}

    def read(self, parent: turbohtml.Node, look: Look, begun: Begun) -> None:
        """`begun` has the selectors whose first steps were met by the parent or around it."""
        pieces, stand_in, sheet = self.pieces, look.stand_in, self._sheet
        ruled: Ruled = ()
        handed_down = begun
        for node in parent:
            if type(node) is Text:
                if stand_in is not None:
                    pieces.append(stand_in)
                elif (text := node.data).isspace():
                    pieces.append(" ")
                else:
                    pieces.append(text)
                    self._room -= len(text.strip())
            elif type(node) is Element and (tag := node.tag) not in _UNSEEN:
                if self._room <= 0 or self._work_left <= 0:
                    return
                self._work_left -= 1
                attributes = node.attrs
                if sheet:
                    classes = node.attr("class") if "class" in attributes else None
                    identifier = node.attr("id") if "id" in attributes else None
                    if classes or identifier:
                        self._work_left -= (len(classes or "") + len(identifier or "")) // 64
                    named = tag, classes, identifier, begun
                    ruled, handed_down = self._matches.get(named) or self._match(sheet, named)
                if attributes or ruled:
                    own_look, breaks = self._enter(node, tag, attributes, ruled, look)
                    if not own_look:
                        continue
                else:
                    own_look, breaks = look, tag in _BLOCKS
                if breaks:
                    pieces.append(" ")
                if len(node):
                    self.read(node, own_look, handed_down)
                    if breaks:
                        pieces.append(" ")

    def _enter(
        self, element: Element, tag: str, attributes: Container[str], ruled: Ruled, parent: Look
    ) -> tuple[Look | None, bool]:
        """The element's look, and whether it parts the words on either side. It notes any link."""
        inline = element.attr("style") or "" if "style" in attributes else ""
        implied, link = "display:none" if "hidden" in attributes else "", ""
        if tag in _IMPLIED:
            for name, declaration in _IMPLIED[tag]:
                if name in attributes and (value := element.attr(name)):
                    self._work_left -= len(value) // 64
                    implied += ";" + declaration.format(value.partition(";")[0])
        elif tag in _LINKING:
            link = element.attr(_LINKING[tag]) or ""
            self._work_left -= len(link) // 64
            if tag == "a" and link:
                implied += ";color:blue"
            elif tag == "img" and element.attr("width") in ("0", "1"):
                implied = "display:inline;" + implied
        look: Look | None = parent
        breaks = tag in _BLOCKS
        if inline or implied or ruled:
            self._work_left -= len(inline) // 64 + len(ruled)
            is_small = len(inline) + len(implied) < 1000 and len(ruled) < 10
            work_out = _recent_look if is_small else _look
            look, display = work_out(implied, ruled, css.declarations(inline), parent)
            if display and tag != "br":
                breaks = display != "inline"
        if link and look:
            self.links.append(link[:LONGEST_LINK])
        return look, breaks

    def _match(self, sheet: StyleSheet, named: _Named) -> tuple[Ruled, Begun]:
        tag, classes, identifier, begun = named
        ruled, going_on, tried = sheet.match(css.names_of(tag, classes, identifier), begun)
        self._work_left -= tried
        self._matches[named] = match = ruled, self._begun.setdefault(going_on, going_on)
        return match


def _look(implied: str, ruled: Ruled, inline: Declared, parent: Look) -> tuple[Look | None, str]:
    """With its `display`, unless that leaves it to the tag whether it parts words."""
    style = css.cascaded(css.declarations(implied), *ruled, inline)
    display = style.get("display", "inline-block")
    return css.applied(style, parent), "" if display.startswith("inline-") else display or "block"


_recent_look = lru_cache(maxsize=4096)(_look)  # Mail uses the same few styles many times over.


def _within_limits(markup: str, share: float) -> str:
    """The page, cut down if it needs more than its `share` of the limits."""
    most_tags, most_gaps = int(share * TAG_LIMIT), int(share * GAP_LIMIT)
    if len(markup) > most_tags and markup.count("<") > most_tags:
        markup = "<".join(markup.split("<", most_tags)[:-1])
    if len(markup) > LENGTH_LIMIT:
        markup = "<".join(map(_without_middle, markup.split("<")))[:LENGTH_LIMIT]
    if len(markup) > 2 * most_gaps:
        excess = next(islice(_GAP.finditer(markup), most_gaps, None), None)
        return markup[: excess.start()] if excess else markup
    return markup


def _without_middle(run: str) -> str:
    """Such as an embedded picture. Its end is kept, since that closes an attribute or a comment."""
    return run if len(run) <= 2 * RUN_END else run[:RUN_END] + run[-RUN_END:]
