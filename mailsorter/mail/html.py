"""What a page of HTML shows: its visible text, and what that links to.

turbohtml builds the tree as a browser would. Unlike lexbor and html5lib, it does so in linear time
however the tags are nested or left open.
"""

from typing import NamedTuple

import turbohtml
from turbohtml import Element, Text

from mailsorter.mail import css
from mailsorter.mail.cascade import Names, Rule, StyleSheets, cascaded, names_of
from mailsorter.mail.css import Look

TAG_LIMIT = 100_000
# Reading a page stops after this much work: one for each element, rule or ancestor that is looked
# at, and for each 64 characters of attributes. A long newsletter takes about 10,000.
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
    reader = _Reader(StyleSheets(document.iter_elements("style")), limit, int(share * WORK_LIMIT))
    reader.read(document, Look())
    return Page(" ".join("".join(reader.pieces).split()), reader.links)


class _Reader:
    """Goes through a page in order. The parser nests no deeper than 512, so it can recurse."""

    def __init__(self, sheets: StyleSheets, room: int, work: int) -> None:
        self.pieces: list[str] = []
        self.links: list[str] = []
        self._sheets = sheets if sheets else None
        self._room, self._work_left = room, work
        self._ancestors: list[Names] = []
        # A page uses the same few styles many times over.
        self._named: dict[object, tuple[Names, list[Rule]]] = {}
        self._styled: dict[object, tuple[Look | None, bool]] = {}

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
                if self._sheets is not None:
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
        rules = [] if self._sheets is None else self._matching(self._sheets, element, tag)
        if not (inline or implied or rules):
            return parent, tag in _BLOCKS
        key = (
            tag,
            inline,
            implied,
            parent,
            (rules and tuple([rule.weight for rule in rules])) or (),
        )
        if not (known := self._styled.get(key)):
            style = cascaded(implied, rules, inline)
            known = self._styled[key] = css.applied(style, parent), _breaks(tag, style)
        return known

    def _matching(self, sheets: StyleSheets, element: Element, tag: str) -> list[Rule]:
        """The weakest first. The element joins the ancestors."""
        key = _, classes, identifier = tag, element.attr("class"), element.attr("id")
        if classes or identifier:
            self._work_left -= (len(classes or "") + len(identifier or "")) // 64
        if not (known := self._named.get(key)):
            names = names_of(*key)
            rules = sheets.candidates(names)
            self._work_left -= len(rules)
            known = self._named[key] = names, sorted(one for one in rules if one.names <= names)
        names, rules = known
        if rules:
            ancestors = self._ancestors
            self._work_left -= sum([1 + len(ancestors) if rule.context else 1 for rule in rules])
            rules = [rule for rule in rules if not rule.context or rule.fits(ancestors)]
        self._ancestors.append(names)
        return rules


def _breaks(tag: str, style: css.Declarations) -> bool:
    display = style.get("display", "inline-block")
    return tag in _BLOCKS if display.startswith("inline-") else display != "inline" or tag == "br"
