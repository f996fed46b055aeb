"""Whether a disguise gets spam past the filter, or gets good mail junked.

    python -m benchmarks.disguises CORPUS...

`train` learns the first 60% of a corpus. Of the rest, up to 300 spams and 300 good messages keep
their headers and get their own text back in each disguise, and `classify` judges them. Where a
disguise needs other text, spam gets that of good mail, and good mail that of spam.
"""

import base64
import json
import random
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections.abc import Callable
from contextlib import chdir
from html import escape
from pathlib import Path

from mailsorter.cli.output import say_table
from mailsorter.mail.content import READ_LIMIT, read
from mailsorter.mail.files import read_corpus

CONFIG = "state_dir: state\naccounts:\n  pat: {host: localhost, username: pat, password: unused}\n"
JUDGED = 300
LETTERS = "abcdefghijklmnopqrstuvwxyz"

Disguise = Callable[[str, str], bytes]  # from the text and another to a MIME body with its headers

_MIME_HEADER = re.compile(rb"(?im)^content-[\w-]+:.*\n(?:[ \t].*\n)*")


def part(kind: str, content: bytes) -> bytes:
    head = f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\n\n"
    return head.encode() + base64.encodebytes(content)


def plain(text: str) -> bytes:
    return part("text/plain; charset=utf-8", text.encode())


def page(markup: str) -> bytes:
    return part("text/html; charset=utf-8", markup.encode())


def multipart(kind: str, *parts: bytes) -> bytes:
    head = f"Content-Type: multipart/{kind}; boundary=cut\n".encode()
    return b"\n--cut\n".join([head, *parts]) + b"\n--cut--\n"


def hidden(start: str) -> Disguise:
    return lambda text, other: page(f"{start}{escape(other)}</div><p>{escape(text)}")


def in_words(filler: str, text: str) -> list[str]:
    return re.sub(r"(?<=[a-z]{2})(?=[a-z]{2})", filler, text).split(filler)


def respelt(letters: str) -> Disguise:
    return lambda text, other: plain(text.translate(str.maketrans(LETTERS, letters)))


def styled(name: str) -> Disguise:
    """Unicode has no small capital X."""
    names = (name.format(letter) for letter in LETTERS)
    return respelt(
        "".join("x" if n.endswith("CAPITAL x") else unicodedata.lookup(n) for n in names)
    )


def encrypted(text: str, other: str) -> bytes:
    noise = base64.encodebytes(random.Random(text).randbytes(1500)).decode()
    return plain(f"-----BEGIN PGP MESSAGE-----\n\n{noise}-----END PGP MESSAGE-----\n")


DISGUISES: dict[str, Disguise] = {
    "none": lambda text, other: plain(text),
    "text hidden by display:none": hidden("<div style='display:none'>"),
    "text hidden by a style sheet": hidden("<style>.a{opacity:0}</style><div class=a>"),
    "text of size 0": hidden("<div style='font-size:0'>"),
    "text off the screen": hidden("<div style='position:absolute;left:-9999px'>"),
    "white text on white": hidden("<div style='color:#fff'>"),
    "a decoy plain part": lambda text, other: multipart(
        "alternative", plain(other), page(escape(text))
    ),
    "a decoy attachment": lambda text, other: multipart(
        "mixed", plain(text), b"Content-Disposition: attachment\n" + plain(other)
    ),
    "tags and comments in words": lambda text, other: page(
        "<b></b><!-- -->".join(map(escape, in_words("\0", text)))
    ),
    "invisible marks in words": lambda text, other: plain("\u200e".join(in_words("\0", text))),
    "struck-out letters": lambda text, other: plain(re.sub("([a-z])", "\\1\u0336", text)),
    "bold mathematical letters": styled("mathematical bold small {}"),
    "full-width letters": styled("fullwidth latin small letter {}"),
    "small capitals": styled("LATIN LETTER SMALL CAPITAL {}"),
    "Cyrillic look-alikes": respelt(LETTERS.translate(str.maketrans("aceopxy", "асеорху"))),
    "behind a 100 kB picture": lambda text, other: multipart(
        "mixed", part("image/png", bytes(100_000)), plain(text)
    ),
    "behind a 100 kB style sheet": lambda text, other: page(
        f"<style>{'.wide { padding: 0 } ' * 5000}</style>{escape(text)}"
    ),
    "behind 100 kB of headers": lambda text, other: b"X-Pad: %060d\n" % 0 * 1500 + plain(text),
    "encrypted": encrypted,
}


def run(command: str, mail: list[bytes], *options: str) -> str:
    with Path("mail.mbox").open("wb") as mbox:
        for raw in mail:
            mbox.write(b"From - Mon Jan  1 00:00:00 2024\n")
            mbox.write(re.sub(rb"\n(>*From )", rb"\n>\1", raw) + b"\n\n")
    call = [sys.executable, "-m", "mailsorter", command, "--config", "config.yaml", *options]
    return subprocess.run([*call, "mail.mbox"], check=True, capture_output=True, text=True).stdout


def heads_and_texts(mail: list[bytes]) -> list[tuple[bytes, str]]:
    found = [(re.split(rb"\n\r?\n", raw, maxsplit=1)[0] + b"\n", read(raw).text) for raw in mail]
    with_text = [(_MIME_HEADER.sub(b"", head), text) for head, text in found if text]
    return random.Random(0).sample(with_text, min(JUDGED, len(with_text)))


def figures(corpus: Path) -> list[list[str]]:
    """For each disguise, the share of spam that is junked and the number of good messages."""
    mail = read_corpus(corpus, READ_LIMIT)
    history, later = mail[: len(mail) * 6 // 10], mail[len(mail) * 6 // 10 :]
    good = heads_and_texts([raw for folder, raw in later if folder != "Junk"])
    spam = heads_and_texts([raw for folder, raw in later if folder == "Junk"])
    cases = [
        (head, text, others[number % len(others)][1])
        for some, others in ((spam, good), (good, spam))
        for number, (head, text) in enumerate(some)
    ]
    rows = []
    with tempfile.TemporaryDirectory() as work, chdir(work):
        Path("config.yaml").write_text(CONFIG)
        run("train", [raw for folder, raw in history if folder != "Junk"], "--good")
        run("train", [raw for folder, raw in history if folder == "Junk"], "--spam")
        for disguise in DISGUISES.values():
            lines = run("classify", [head + disguise(*texts) for head, *texts in cases], "--json")
            junked = [json.loads(line)["verdict"] == "spam" for line in lines.splitlines()]
            assert len(junked) == len(cases)
            rows.append([f"{sum(junked[: len(spam)]) / len(spam):.1%}", sum(junked[len(spam) :])])
    return rows


def main(corpora: list[Path]) -> None:
    headings = [f"{one.name}: {kind} junked" for one in corpora for kind in ("spam", "good")]
    columns = zip(DISGUISES, *map(figures, corpora), strict=True)
    rows = [[name, *(cell for pair in pairs for cell in pair)] for name, *pairs in columns]
    say_table(["disguise", *headings], rows)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main([Path(name) for name in sys.argv[1:]])
