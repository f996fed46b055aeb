"""As much of CSS as decides whether text can be seen. What is not understood hides nothing.

An element is styled by HTML's own attributes, then by style sheets, then by its `style`.
"""

import colorsys
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, starmap
from operator import attrgetter

from turbohtml import Element, Text
lazy import webcolors

Declarations = dict[str, str]  # by property; an important one's name ends in "!"
Declared = tuple[tuple[str, str], ...]  # declarations, in a form that can be hashed
Ruled = tuple[Declared, ...]  # what a sheet's rules say of an element, weakest first
Names = frozenset[str]  # what a selector can call an element, such as td, .wide and #top
Colour = tuple[float, ...]  # red, green and blue up to 255, and opacity up to 1

SHEET_LIMIT = 1 << 20  # characters
BRACE_LIMIT = 200_000
EM = 16.0  # pixels
SMALLEST_FONT = 2.5  # pixels
FAINTEST = 0.1  # opacity
LEAST_CONTRAST = 20  # of 255, in the channel that differs most
OFF_SCREEN = 500  # pixels to the left or above; four times as many to the right or below

_COMMENT = re.compile(r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/|\Z)|<!--|-->")
_ESCAPE = re.compile(r"\\(?:0{0,4}([2-7][0-9a-f])\s?|([g-z]))")
_DECLARATION = re.compile(
    r";\s*+(display|visibility|opacity|color|background(?:-color|-image)?|font(?:-size)?"
    r"|(?:max-)?(?:height|width)|overflow(?:-[xy])?|position|left|top|right|bottom|text-indent"
    r"|margin-(?:left|top)|clip(?:-path)?|transform)\s*+:\s*+([^;!]{1,200})(!\s*+important)?"
)
_BRACES = re.compile(r"([^{}]*+)([{}]|\Z)")
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)"
_LENGTH = re.compile(rf"({_NUMBER})([a-z%]*)")
_SIZE_IN_FONT = re.compile(r"(?<!\S)(?:[\d.]+[a-z%]+|0)(?=[\s/]|$)")
_COLOUR = re.compile(r"(rgb|hsl)a?\(([^()]*)\)|#?\b([0-9a-f]{3,8})\b|[a-z]+")
_NO_AREA = re.compile(
    r"rect\((?:[\s,]*[01](?:px)?\b){4}|inset\(\s*(?:[5-9]\d|100)%|circle\(\s*0(?![.\d])"
    r"|scale[xy]?\(\s*0(?:\.0\d*)?\s*[,)]|translate[xy]?\(\s*-\d{4}"
)
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 38, "mm": 3.8, "rem": EM}
_PIXELS |= {"vw": 10, "vh": 10}
_EMS = {"em": 1, "ex": 0.5, "ch": 0.5, "%": 0.01}
_AS_PARENT = ("inherit", "unset", "currentcolor", "smaller", "larger")
_REVEALING = ("display", "visibility", "opacity", "font-size", "height", "width", "overflow")

STEP_LIMIT = 50_000  # in all the selectors of a sheet
LONGEST_SELECTOR = 200
CLASS_LIMIT = 10_000  # of one element

_CONDITIONAL_MEDIA = re.compile(r"print|\(", re.IGNORECASE)
# Tags, classes and ids, within or directly within each other. Other selectors are passed over.
_SELECTOR = re.compile(r"[\w.#*\s>-]+")
_STEP = re.compile(r"(>\s*+)?([^\s>]+)")
_NAME = re.compile(r"[.#]?[\w-]+")
_AS_ATTRIBUTE = re.compile(r"""\[class~?=["']?([\w-]+)["']?\]""")


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    """What an element hands down to its text. A colour is None where it is not known."""

    font_size: float
    colour: Colour | None
    background: Colour | None
    visible: bool
    # The text in its place: None if it shows, a space if it leaves a gap, and else nothing.
    stand_in: str | None


PLAIN = Look(EM, (0, 0, 0, 1), (255, 255, 255, 1), visible=True, stand_in=None)


def _without_comments(css: str) -> str:
    return _COMMENT.sub("", css) if "/*" in css or "--" in css else css


def declarations(style: str) -> Declared:
    return _recent_declarations(style) if len(style) < 1000 else _read_declarations(style)


def _read_declarations(style: str) -> Declared:
    style = style.lower()
    if "/*" in style or "\\" in style:
        style = _ESCAPE.sub(lambda code: code[2] or chr(int(code[1], 16)), _without_comments(style))
    found = {}
    for name, value, important in _DECLARATION.findall(";" + style):
        if name == "font":
            name, value = "font-size", size[0] if (size := _SIZE_IN_FONT.search(value)) else "1rem"
        elif name == "background":
            name = "background-image" if "url(" in value or "gradient" in value else f"{name}-color"
        found[name + "!" if important else name] = value.rstrip()
    return tuple(found.items())


_recent_declarations = lru_cache(maxsize=4096)(_read_declarations)


def _rules(sheet: str) -> Iterator[tuple[str, Declared]]:
    """Each list of selectors that matters in a sheet without comments, with its declarations.

    Text that shows on a screen of some size is visible, so under a media query only what may
    reveal counts.
    """
    # For each: its heading, whether it may apply, and whether it always does.
    open_blocks: list[tuple[str, bool, bool]] = []
    for piece in islice(_BRACES.finditer(sheet, 0, SHEET_LIMIT), BRACE_LIMIT):
        text, brace = piece.groups()
        heading, may, always = open_blocks[-1] if open_blocks else ("@", True, True)
        if brace == "{":
            heading = text.rpartition(";")[2].strip()
            if heading.startswith("@"):
                query = heading.lower().split()
                may &= query[0].startswith(("@media", "@supports")) and query[1:] != ["print"]
                always &= set(query) <= {"@media", "only", "screen", "all"}
            open_blocks.append((heading, may, always))
        elif open_blocks:
            open_blocks.pop()
            if may and not heading.startswith("@"):
                found = declarations(text)
                if found := found if always else tuple(filter(_may_reveal, found)):
                    yield heading, found


def applied(style: Declarations, parent: Look) -> Look | None:
    """An element's look, or None if nothing in it can be seen."""
    if _hides_all(style):
        return None
    font_size, colour, background = parent.font_size, parent.colour, parent.background
    visible = parent.visible
    if (size := style.get("font-size")) and size not in _AS_PARENT:
        font_size = EM if (pixels := _pixels(size, font_size)) is None or pixels < 0 else pixels
    if (named := style.get("color")) and named not in _AS_PARENT:
        colour = _colour(named)
    if (named := style.get("background-color")) and named not in ("none", "initial", *_AS_PARENT):
        paint = _colour(named)
        if not paint or paint[3]:
            background = paint if paint and paint[3] >= 1 else None
    if style.get("background-image", "none") != "none":
        background = None
    if (visibility := style.get("visibility")) and visibility not in _AS_PARENT:
        visible = visibility not in ("hidden", "collapse")
    return _look(font_size, colour, background, visible)


@lru_cache(maxsize=1024)  # Like looks are then one object, which is quick to find in a cache.
def _look(size: float, colour: Colour | None, background: Colour | None, visible: bool) -> Look:
    stand_in = None if visible and not _blends_in(colour, background) else " "
    return Look(size, colour, background, visible, "" if size < SMALLEST_FONT else stand_in)


@lru_cache(maxsize=1024)
def _may_reveal(declaration: tuple[str, str]) -> bool:
    name, value = declaration[0].rstrip("!"), declaration[1]
    hides = value in ("none", "hidden") or _pixels(value) == 0
    return name.removeprefix("max-") in _REVEALING and (not hides or name.startswith("max-"))


def _hides_all(style: Declarations) -> bool:
    clips = "hidden" in (style.get("overflow"), style.get("overflow-y"), style.get("overflow-x"))
    placed = style.get("position", "static") != "static"
    for name, value in style.items():
        match name:
            case "display":
                hides = value == "none"
            case "opacity":
                hides = _is_below(value, FAINTEST, em=1)
            case "height" | "max-height" | "width" | "max-width":
                hides = clips and _is_below(value, 2)
            case "left" | "top" | "right" | "bottom":
                hides = placed and not -OFF_SCREEN < (_pixels(value) or 0) < 4 * OFF_SCREEN
            case "text-indent" | "margin-left" | "margin-top":
                hides = _is_below(value, 1 - OFF_SCREEN)
            case "clip" | "clip-path" | "transform":
                hides = bool(_NO_AREA.search(value))
            case _:
                continue
        if hides:
            return True
    return False


def _blends_in(colour: Colour | None, background: Colour | None) -> bool:
    if not colour or not background:
        return bool(colour and colour[3] < FAINTEST)
    red, green, blue, opacity = colour
    contrast = max(abs(red - background[0]), abs(green - background[1]), abs(blue - background[2]))
    return contrast * opacity < LEAST_CONTRAST


def _is_below(length: str, least: float, em: float = 100 * EM) -> bool:
    """A share of an unknown width is taken to be large."""
    pixels = _pixels(length, em if length.endswith("%") else EM)
    return pixels is not None and pixels < least


@lru_cache(maxsize=1024)
def _pixels(length: str, em: float = EM) -> float | None:
    if not (found := _LENGTH.fullmatch(length)):
        return None
    unit = _PIXELS.get(found[2]) or _EMS.get(found[2], 0) * em
    return float(found[1]) * unit if found[2] in _PIXELS or found[2] in _EMS else None


@lru_cache(maxsize=1024)
def _colour(value: str) -> Colour | None:
    if not (found := _COLOUR.match(value)):
        return None
    function, arguments, digits = found.groups()
    if function:
        return _computed_colour(function, _LENGTH.findall(arguments))
    if digits and len(digits) in (3, 4, 6, 8):
        pairs = digits if len(digits) > 4 else "".join(2 * digit for digit in digits)
        red, green, blue, opacity, *_ = bytes.fromhex(pairs + "ff")
        return red, green, blue, opacity / 255
    if found[0] == "transparent":
        return 0, 0, 0, 0
    try:
        return (*webcolors.name_to_rgb(found[0]), 1)
    except ValueError:
        return None


def _computed_colour(function: str, arguments: list[tuple[str, str]]) -> Colour | None:
    if len(arguments) not in (3, 4):
        return None
    wholes = (255, 255, 255, 1) if function == "rgb" else (360, 100, 100, 1)
    a, b, c, opacity = (
        min(max(float(number) / (100 if unit == "%" else whole), 0), 1)
        for (number, unit), whole in zip([*arguments, ("1", "")], wholes, strict=False)
    )
    shares = (a, b, c) if function == "rgb" else colorsys.hls_to_rgb(a, c, b)
    return (*(255 * share for share in shares), opacity)


@dataclass(slots=True, eq=False)
class Rule:
    """A selector, from one of its steps on. Once `div p` has met a `div`, the rest of it is `p`."""

    names: Names  # that the element must have
    directly: bool  # whether it must be a child of the element that met the step before
    rest: Rule | None
    weight: tuple[int, int, int, int]  # its ids, classes and tags, and then its place in the sheet
    declared: Declared


Begun = frozenset[Rule]  # the rest of each selector whose first steps have been met
_WEIGHT = attrgetter("weight")


class StyleSheet:
    def __init__(self, written: Iterable[tuple[str, str]]) -> None:
        """From the media and the text of each `style` element."""
        self.rules: dict[str, list[Rule]] = defaultdict(list)  # by a name in their first step
        found = (
            (selector, declared)
            for selectors, declared in _rules("".join(starmap(_as_block, written)))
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
                rule = Rule(names, directly, rule, weight, declared)
            assert rule
            self.rules[key].append(rule)

    def match(self, names: Names, begun: Begun) -> tuple[Ruled, Begun, int]:
        """What applies to an element, what it hands down, and how many rules were looked at.

        `begun` is what the element's parent handed down, so no ancestor is looked at again.
        """
        tried = list(begun)
        for name in ("*", *names):
            tried += self.rules.get(name, ())
        if not tried:
            return (), begun, 0
        finished, going_on = [], [rule for rule in begun if not rule.directly]
        for rule in tried:
            if rule.names <= names:
                if rule.rest:
                    going_on.append(rule.rest)
                else:
                    finished.append(rule)
        finished.sort(key=_WEIGHT)
        return tuple([rule.declared for rule in finished]), frozenset(going_on), len(tried)


def style_sheet(styles: Iterable[Element]) -> StyleSheet | None:
    """All of a page's `style` elements as one, or None if no rule in them matters."""
    written = tuple(map(_as_written, styles))
    is_small = sum(len(media) + len(text) + 1 for media, text in written) < 50_000
    sheet = _recent_sheet(written) if is_small else StyleSheet(written)
    return sheet if sheet.rules else None


_recent_sheet = lru_cache(maxsize=32)(StyleSheet)  # A sender uses one sheet for all their mail.


def names_of(tag: str, classes: str | None, identifier: str | None) -> Names:
    names = [tag, *["." + name for name in (classes or "").lower().split(maxsplit=CLASS_LIMIT)]]
    return frozenset([*names, "#" + identifier.lower()] if identifier else names)


def cascaded(*weakest_first: Declared) -> Declarations:
    style = dict(chain(*weakest_first))
    return style | {name[:-1]: value for name, value in style.items() if name[-1] == "!"}


def _as_written(style: Element) -> tuple[str, str]:
    # In SVG these elements can nest, and each would repeat the text of all those inside it.
    return style.attr("media") or "", "".join([node.data for node in style if type(node) is Text])


def _as_block(media: str, text: str) -> str:
    text = _without_comments(text)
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
