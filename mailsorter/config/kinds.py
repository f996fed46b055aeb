"""The kinds of value that a setting can have: how each is read from text, and its JSON Schema.

YAML's own guesses at types are never used, so `0123`, `no` and `2024` stay as they were typed.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any
lazy from difflib import get_close_matches

from mailsorter.mail.folders import INBOX
from mailsorter.policy.verdict import CATEGORIES

Schema = dict[str, Any]


@dataclass(frozen=True)
class Scalar:
    parse: Callable[[str], Any]  # Its ValueError says what is expected, and never quotes the text.
    schema: Schema
    verbatim: bool = False  # Even `null` is text.


@dataclass(frozen=True)
class ListOf:
    item: Scalar


@dataclass(frozen=True)
class MapOf:
    name: Callable[[str], str]
    value: Kind


@dataclass(frozen=True)
class Setting:
    kind: Kind
    description: str


@dataclass(frozen=True)
class Block:
    settings: Mapping[str, Setting]


@dataclass(frozen=True)
class Blocks:
    """A list, in which each item has settings of its own. Their keys are 1, 2 and so on."""

    item: Block
    most: int


Kind = Scalar | ListOf | MapOf | Block | Blocks


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest of the known words, if any is near."""
    spellings = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]}?" if near else ""


def choice(meanings: Mapping[str, object], **synonyms: object) -> Scalar:
    def parse(text: str) -> object:
        try:
            return {**meanings, **synonyms}[text.strip().lower()]
        except KeyError:
            expected = f"must be one of {', '.join(meanings)}."
            raise ValueError(expected + suggestion(text, meanings)) from None

    return Scalar(parse, {"enum": list(meanings)})


def one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty.")
    if re.search(r"[\x00-\x1f\x7f]", text.strip()):
        raise ValueError("must be one line, with no control characters.")
    return text.strip()


def command(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("must be a shell command.")
    return text


def account_name(text: str) -> str:
    """The name becomes part of file names, and is typed on command lines."""
    if not re.fullmatch(r"\w[\w .@+-]*", text) or len(text.encode()) > 200:
        raise ValueError("an account's name must be short, of letters, digits and . @ + - _ only.")
    return text


def host(text: str) -> str:
    name = text.strip().lower()
    try:
        return str(ip_address(name.strip("[]")))
    except ValueError:
        if re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?", name):
            return name
    raise ValueError("must be a bare name such as imap.example.org. The port is given separately.")


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name.rstrip(".") == "localhost"


def port(text: str) -> int:
    if not (re.fullmatch(r"\d{1,5}", text.strip()) and 0 < int(text) < 65536):
        raise ValueError("must be a port number from 1 to 65535.")
    return int(text)


def listening_address(text: str) -> tuple[str, int]:
    name, _, number = text.rpartition(":")
    try:
        return host(name or "127.0.0.1"), port(number)
    except ValueError:
        raise ValueError("must be a port such as 9713, or host:port.") from None


def url(text: str) -> str:
    parts = re.fullmatch(r"(https?)://(\[[\w:]+\]|[\w.-]+)(:\d{1,5})?([/?]\S*)?", text.strip())
    if not parts or (parts[1] == "http" and not is_loopback(host(parts[2]))):
        raise ValueError("must be an https:// address (http:// only for this machine).")
    return parts[0]


def folder(text: str) -> str:
    path = one_line(text).strip("/")
    if not path:
        raise ValueError("must name a folder.")
    return INBOX if path.upper() == INBOX else path


def sender(text: str) -> str:
    """An address, or a bare domain."""
    pattern = r"(?:\*?@|([^\s@*<>,;]+@))?([\w-]+(?:\.[\w-]+)*)"
    parts = re.fullmatch(pattern, text.strip().lower())
    if not parts:
        several = " Put [brackets] round a list." if "," in text else ""
        raise ValueError(
            f"each entry must be one address (pat@example.org) or one domain.{several}"
        )
    return (parts[1] or "") + parts[2]


def rule_address(advice: str) -> Scalar:
    """As `sender`, but a lone word is taken for a name that was put under the wrong key."""

    def parse(text: str) -> str:
        # Brands such as Amazon are top-level domains too, so only the plainest pass bare.
        plainest = r"[a-z]{2}|com|edu|gov|int|mil|net|org|localhost"
        if not (re.search("[@.]", text) or re.fullmatch(plainest, text)):
            raise ValueError(
                f"each entry must be one address (pat@example.org) or one domain. {advice} "
                "Write a domain that has no dot as '@domain'."
            )
        try:
            return sender(text)
        except ValueError as error:
            raise ValueError(f"{error} {advice}") from None

    return Scalar(parse, _STRING)


def header_name(text: str) -> str:
    if not re.fullmatch(r"[\w-]+", name := text.strip().removesuffix(":"), re.ASCII):
        raise ValueError("a header's name has only letters, digits and -, as in {X-Priority: 1}.")
    return name.lower()


def category(text: str) -> str:
    return text.lower() if text.lower() in CATEGORIES else folder(text)


def threshold(text: str) -> float:
    try:
        if 1 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise ValueError("must be a number of 1 or more: 9 means nine times as likely, or 90% sure.")


SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}
# The unit is a letter, or more of its name. `ms` is refused, and not taken for minutes.
DURATION_PATTERN = r"^(\d{1,9}(?:\.\d*)?|\.\d+) *([smhdwSMHDW]([a-rt-zA-RT-Z][a-zA-Z]*)?)?$"


def duration(text: str) -> float:
    """Seconds, from `90`, `1.5h` or `3 days`."""
    if parts := re.match(DURATION_PATTERN, text.strip()):
        typed = re.sub(r"(?<=.)s$", "", (parts[2] or "s").lower())
        for unit, seconds in SECONDS.items():
            if unit.startswith(typed):
                return float(parts[1]) * seconds
    raise ValueError("must be seconds, or a number with s, m, h, d or w, such as 90s or 2d.")


def interval(text: str) -> float:
    if not 0 < duration(text) <= 365 * SECONDS["day"]:
        raise ValueError("must be more than 0, and at most 365d.")
    return duration(text)


_STRING = {"type": "string"}
_TEXT = {"type": ["string", "number", "boolean"]}  # An editor takes a bare 2024 for a number.
_DURATION = {"type": ["number", "string"], "minimum": 0, "pattern": DURATION_PATTERN}
_PORT = {"type": ["integer", "string"], "minimum": 1, "maximum": 65535}

TEXT = Scalar(one_line, _TEXT, verbatim=True)
SECRET = Scalar(lambda text: text.rstrip("\n"), _TEXT, verbatim=True)
COMMAND = Scalar(command, _STRING)
PATH = Scalar(lambda text: Path(one_line(text)), _STRING)
HOST = Scalar(host, _STRING)
PORT = Scalar(port, _PORT | {"pattern": r"^\d+$"})
LISTENING_ADDRESS = Scalar(listening_address, _PORT | {"pattern": r"^(.*:)?\d+$"})
URL = Scalar(url, _STRING | {"pattern": "^https?://"})
FOLDER = Scalar(folder, _TEXT)
SENDER = Scalar(sender, _STRING)
FROM = rule_address("To match a display name, use `name`.")
TO = rule_address("To match other text, use `header: {To: text}`.")
THRESHOLD = Scalar(threshold, {"type": "number", "minimum": 1})
DURATION = Scalar(duration, _DURATION)
INTERVAL = Scalar(interval, _DURATION)
SWITCH = Scalar(
    choice({"true": True, "false": False}, yes=True, no=False, on=True, off=False).parse,
    {"type": "boolean"},
)
