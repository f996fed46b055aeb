"""As much of CSS as decides whether text can be seen. What is not understood hides nothing."""

import colorsys
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import webcolors

Declarations = dict[str, str]  # by property; an important one's name ends in "!"
Colour = tuple[float, ...]  # red, green and blue up to 255, and opacity up to 1

SHEET_LIMIT = 1 << 20  # characters
BRACE_LIMIT = 200_000
EM = 16.0  # pixels
SMALLEST_FONT = 2.5  # pixels
FAINTEST = 0.1  # opacity
LEAST_CONTRAST = 20  # of 255, in the channel that differs most
OFF_SCREEN = 500  # pixels to the left or above; four times as many to the right or below

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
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


def without_comments(css: str) -> str:
    return _COMMENT.sub("", css)


def declarations(style: str) -> Declarations:
    style = style.lower()
    if "/*" in style or "\\" in style:
        style = _ESCAPE.sub(lambda code: code[2] or chr(int(code[1], 16)), without_comments(style))
    found = {}
    for declaration in _DECLARATION.finditer(";" + style):
        name, value, important = declaration.groups("")
        if name == "font":
            name, value = "font-size", size[0] if (size := _SIZE_IN_FONT.search(value)) else "1rem"
        elif name == "background":
            name = "background-image" if "url(" in value or "gradient" in value else f"{name}-color"
        found[name + important[:1]] = value.rstrip()
    return found


def rules(sheet: str) -> Iterator[tuple[str, Declarations]]:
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
                if found := found if always else dict(filter(_may_reveal, found.items())):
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
    contrast: float = max(map(abs, map(operator.sub, colour[:3], background[:3], strict=True)))
    return contrast * colour[3] < LEAST_CONTRAST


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
