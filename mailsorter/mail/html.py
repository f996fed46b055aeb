"""What a page of HTML shows: its visible text, and what that links to.

turbohtml builds the tree as a browser would. Unlike lexbor and html5lib, it does so in linear time
however the tags are nested or left open.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import turbohtml
from turbohtml import Element, Text

from mailsorter.mail import css
from mailsorter.mail.css import Declarations, Look

# Reading a page stops after this much work: one for each element or selector that is tried, and
# one for each 64 characters of attributes. A long newsletter takes 10,000.
WORK_LIMIT = 300_000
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
_LINK_COLOUR = "#00e"
_CONDITIONAL_MEDIA = re.compile(r"print|\(", re.IGNORECASE)
# Selectors with more parts, or with pseudo-classes, can take far longer than linear time to match.
_COMPOUND = r"(?:[.#]?[\w-]++|\*|\[[^\[\]]{1,60}\]){1,5}+"
_SELECTOR = re.compile(rf"(?:{_COMPOUND}(?:\s*+[>+]\s*+|\s++)){{0,3}}({_COMPOUND})")
_NAME = re.compile(r"\[[^]]*\]|[.#]?[\w-]+")


class Page(NamedTuple):
    text: str
    links: list[str]  # the addresses of its links and pictures


class _Rule(NamedTuple):
    specificity: tuple[int, int, int]
    order: int
    selector: str | None  # None if its key says it all
    declarations: Declarations


def read_page(markup: str, limit: int) -> Page:
    """It stops once it has `limit` characters of text."""
    document = turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)
    styles = _Styles(document)
    pieces: list[str] = []
    links: list[str] = []
    length = 0
    # For each open element: its children still to be read, its look, and whether it is a block.
    stack = [(iter(document.children), Look(), False)]
    while stack and length < limit and styles.work < WORK_LIMIT:
        children, look, is_block = stack[-1]
        for node in children:
            if type(node) is Text:
                text = node.data if look.stand_in is None else look.stand_in
                pieces.append(text)
                length += len(text.strip())
            elif type(node) is Element and (tag := node.tag) not in _UNSEEN:
                own_look, breaks = styles.of(node, tag, look)
                if own_look is None:
                    break
                if tag in _LINKING and (link := node.attr(_LINKING[tag])):
                    links.append(link[:LONGEST_LINK])
                    styles.work += len(link) >> 6
                if breaks:
                    pieces.append(" ")
                stack.append((iter(node), own_look, breaks))
                break
        else:
            stack.pop()
            if is_block:
                pieces.append(" ")
    return Page(" ".join("".join(pieces).split()), links)


class _Styles:
    """The cascade of one page: old-style attributes, then its style sheets, then `style`."""

    def __init__(self, document: turbohtml.Document) -> None:
        self.work = 0
        self._rules: dict[str, list[_Rule]] = defaultdict(list)  # by an id, a class or a tag
        self._known: dict[object, tuple[Look | None, bool]] = {}
        sheets = (_sheet(element) for element in document.iter_elements("style"))
        found = (rule for sheet in sheets for rule in css.rules(sheet))
        for order, (selectors, declarations) in enumerate(found):
            for selector in selectors.split(","):
                self._index(selector.strip(), order, declarations)

    def of(self, element: Element, tag: str, parent: Look) -> tuple[Look | None, bool]:
        """The element's look, and whether it parts the words on either side."""
        self.work += 1
        attr = element.attr
        inline = attr("style") or ""
        implied = _implied_style(element, tag)
        matched = self._matching(element, tag) if self._rules else ()
        self.work += (len(inline) + len(implied)) >> 6
        if not (inline or implied or matched):
            return parent, tag in _BLOCKS
        key = (tag, inline, implied, parent, *[rule.order for rule in matched])
        if not (known := self._known.get(key)):
            style = css.declarations(implied) if implied else {}
            for rule in matched:
                style |= rule.declarations
            style |= css.declarations(inline)
            style |= {name[:-1]: value for name, value in style.items() if name[-1] == "!"}
            known = self._known[key] = css.applied(style, parent), _breaks(tag, style)
        return known

    def _index(self, selector: str, order: int, declarations: Declarations) -> None:
        if not (simple := _SELECTOR.fullmatch(selector)):
            return
        kinds = [name[0] for name in _NAME.findall(selector)]
        ids, classes = kinds.count("#"), kinds.count(".") + kinds.count("[")
        names = [name for name in _NAME.findall(simple[1]) if name[0] != "["]
        key = min(names, default="*")  # An id sorts before a class, and a class before a tag.
        rule = _Rule(
            (ids, classes, len(kinds)), order, None if key == selector else selector, declarations
        )
        self._rules[key.lower()].append(rule)

    def _matching(self, element: Element, tag: str) -> list[_Rule]:
        """The weakest first."""
        keys = ["*", tag]
        if classes := element.attr("class"):
            keys += ["." + name for name in classes.lower().split()]
            self.work += len(classes) >> 3
        if name := element.attr("id"):
            keys.append("#" + name[:200].lower())
        matched = []
        for key in keys:
            if key in self._rules and self.work < WORK_LIMIT:
                self.work += len(self._rules[key])
                matched += [rule for rule in self._rules[key] if _matches(element, rule.selector)]
        return sorted(matched, key=lambda rule: rule[:2]) if len(matched) > 1 else matched


def _sheet(style: Element) -> str:
    media = style.attr("media") or ""
    return f"@media {media} {{{style.text}}}" if _CONDITIONAL_MEDIA.search(media) else style.text


def _matches(element: Element, selector: str | None) -> bool:
    try:
        return selector is None or element.matches(selector)
    except ValueError:  # A browser skips a selector that is not valid, too.
        return False


def _implied_style(element: Element, tag: str) -> str:
    """What HTML's own attributes say, as CSS."""
    attr = element.attr
    style = "" if attr("hidden") is None else "display:none"
    if tag in ("td", "tr", "table", "th", "body", "tbody"):
        if colour := attr("bgcolor"):
            style += f";background-color:{colour}"
        if attr("background"):
            style += ";background-image:url"
        if tag == "body" and (colour := attr("text")):
            style += f";color:{colour}"
    elif tag == "font":
        if colour := attr("color"):
            style += f";color:{colour}"
        if attr("size"):  # Even size 0 can be read.
            style += ";font-size:1rem"
    elif tag == "a" and attr("href") is not None:
        style += f";color:{_LINK_COLOUR}"
    elif tag == "img" and attr("width") in ("0", "1"):
        style += ";display:inline"
    return style


def _breaks(tag: str, style: Declarations) -> bool:
    display = style.get("display", "inline-block")
    return tag in _BLOCKS if display.startswith("inline-") else display != "inline" or tag == "br"
