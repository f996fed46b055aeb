"""Disguised letters folded to the plain ones that a reader takes them for.

Honest text in any script stays as it is. That rules out NFKC on the whole, which takes Thai
vowels apart and changes Chinese punctuation.
"""

import re
import unicodedata
from collections import Counter
from functools import cache

# Format and control characters, and fillers, take no room. They pad previews and break up words.
_INVISIBLE = (
    "\x80-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0e\ufeff\uffa0\ufff9-\ufffb"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
# These marks go on any letter. Those of Arabic, Hebrew, Thai and Indic scripts are not here.
_MARKS = "\u0300-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2\ufe20-\ufe2f"
# Small capitals, and raised, circled, squared, full-width and mathematical letters.
_STYLED = (
    "\u0261\u0262\u026a\u0274\u0280\u028f\u0299\u029c\u029f\u02b0-\u02b8\u02e1-\u02e3"
    "\u1d00-\u1dbf\u2071\u207f\u2090-\u209c\u2102-\u2115\u2119-\u211d\u2124-\u2138\u2145-\u2149"
    "\u2160-\u217f\u249c-\u24e9\ua730\ua731\ua7af\ufb00-\ufb06\uff10-\uff19\uff21-\uff3a"
    "\uff41-\uff5a\U0001d400-\U0001d7ff\U0001f110-\U0001f189"
)
# For each script as Unicode names it: its letters, and the Latin ones that look the same.
_LOOK_ALIKES = {
    "CYRILLIC": ("аеорсухіАВЕКМНОРСТХУІ", "aeopcyxiABEKMHOPCTXYI"),
    "GREEK": ("οανιρυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "oavipuABEZHIKMNOPTYX"),
}
# These pass for Latin letters too, but are too rare or too unlike them for the reverse.
_NEAR_LATIN = (
    "јѕԁһԛԝӏкүЈЅԚԜӀҮκχτεϲϳϹօսոհզցՕՍՏԼᎪᏴᏟᎠᎬᏀᎻᎫᏦᏞᎷᏢᏚᎢᏙᎳᏃ",
    "jsdhqwlkyJSQWIYkxtecjCounhqgOUSLABCDEGHJKLMPSTVWZ",
)
_FOREIGN = "\u0370-\u0482\u048a-\u0588\u13a0-\u13f5"  # the letters of those scripts
_LATIN = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u024f"
_TO_LATIN = {
    ord(foreign): latin
    for pairs in (*_LOOK_ALIKES.values(), _NEAR_LATIN)
    for foreign, latin in zip(*pairs, strict=True)
}
_FROM_LATIN = {
    script: str.maketrans(latin, foreign) for script, (foreign, latin) in _LOOK_ALIKES.items()
}
_TWINS = {*map(chr, _TO_LATIN), *"".join(latin for _, latin in _LOOK_ALIKES.values())}
_NARROW_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}

_ASCII = bytes(range(128))
_UNUSUAL = re.compile("[^\x00-\x7f\xa0-\xac\xae-\u0260\u2010-\u2027\u20ac\u2122]")
_REVERSED = re.compile("\u202e([^\u202c\n]*)")
_INVISIBLES = re.compile(f"[{_INVISIBLE}]+|\ufe0f(?<=[^\\W\\d]\ufe0f)")  # An emoji keeps U+FE0F.
_MARK = re.compile(f"[{_MARKS}]")
_STRAY_MARK = re.compile(f"[ -~\u0400-\u04ff][{_MARKS}]")
_STYLED_RUN = re.compile(f"[{_STYLED}]+")
_LETTER_NAME = re.compile(r"LATIN (?:LETTER SMALL CAPITAL|\w+ LETTER(?: SCRIPT)?) (\w)$")
_WIDE_LETTER = re.compile("[\uff21-\uff3a\uff41-\uff5a]")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_FOREIGN_LETTER = re.compile(f"[{_FOREIGN}]")
_SCRIPTS_MEET = re.compile(f"[{_LATIN}][{_FOREIGN}]|[{_FOREIGN}][{_LATIN}]")
_WORD = re.compile(f"[{_LATIN}{_FOREIGN}]+")


def folded(text: str) -> str:
    if text.isascii() or not (unusual := _unusual_in(text)):
        return text
    # Each step runs only if one of the few distinct characters calls for it.
    if "\u202e" in unusual:  # It shows what follows from right to left.
        text = _REVERSED.sub(lambda run: run[1][::-1], text)
    if "\ufe0f" in unusual or _INVISIBLES.search(unusual):
        text = _INVISIBLES.sub("", text)
    if _WIDE_LETTER.search(unusual) and not _EAST_ASIAN.search(unusual):
        text = text.translate(_NARROW_SIGNS)
    if _STYLED_RUN.search(unusual):
        text = _STYLED_RUN.sub(lambda run: "".join(map(_plain_letter, run[0])), text)
    if _MARK.search(unusual):
        text = _without_stray_marks(text)
    if _FOREIGN_LETTER.search(unusual) and _SCRIPTS_MEET.search(text):
        text = _in_one_script(text)
    return text


def _unusual_in(text: str) -> str:
    """Each such character once. To drop the ASCII as bytes is far quicker than to search it."""
    others = text.encode(errors="ignore").translate(None, _ASCII).decode()
    return "".join(_UNUSUAL.findall("".join(set(others))))


@cache
def _plain_letter(styled: str) -> str:
    plain = unicodedata.normalize("NFKC", styled)
    if plain != styled and plain.isalnum():
        return plain
    name = unicodedata.name(styled, "")
    if letter := _LETTER_NAME.search(name):
        return letter[1].lower() if "SMALL" in name else letter[1]
    return styled


def _without_stray_marks(text: str) -> str:
    """Real accents combine with their letters. Marks strewn over a text often cannot."""
    composed = unicodedata.normalize("NFC", text)
    bare, marks = _MARK.subn("", text)
    return bare if 20 * len(_STRAY_MARK.findall(composed)) > marks else composed


def _in_one_script(text: str) -> str:
    """Each word of mixed script, in the script that all its letters can pass for."""
    letters = Counter("".join(_WORD.findall(text)))
    telling: Counter[str] = Counter()  # by script, the letters that are like no other's
    for letter, count in letters.items():
        if letter not in _TWINS:
            telling[_script(letter)] += count
    if telling.keys() <= {"LATIN"}:  # Even a word of look-alikes alone is Latin here.
        return text.translate(_TO_LATIN)
    scripts = dict.fromkeys([*(script for script, _ in telling.most_common()), "LATIN"])

    def unmixed(found: re.Match[str]) -> str:
        word = found[0]
        if _SCRIPTS_MEET.search(word):
            for script in scripts:
                respelt = word.translate(_FROM_LATIN.get(script, _TO_LATIN))
                if all(_script(letter) == script for letter in respelt):
                    return respelt
        return word

    return _WORD.sub(unmixed, text)


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
