"""Other filters on mailsorter's replay: from an empty model, judge each message, then learn it."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

Mail = list[tuple[str, bytes]]  # each message with its true folder, oldest first

BOGOFILTER_CUTOFF = 0.99
CRM114_CUTOFF = 10
CRM114_TRAINING_MARGIN = 20  # it learns only what it got wrong or was less sure of than this
OSBF = "<osbf unique microgroom>"


def bogofilter(mail: Mail, work: Path) -> Iterator[float]:
    """Spamicity, from 0 to 1."""
    command = ["bogofilter", "-C", "-d", "."]
    _run([*command, "-n"], b"\n", work)  # It cannot judge until its database exists.
    for folder, raw in mail:
        yield float(_run([*command, "-TT"], raw, work, success=(0, 1, 2)))
        _run([*command, "-s" if folder == "Junk" else "-n"], raw, work)


def bogofilter_after(history: Mail, messages: list[bytes], work: Path) -> list[str]:
    """Where it would put each message, by its own cut-offs, with no lessons after the history."""
    command = ["bogofilter", "-C", "-d", ".", "-b"]

    def file_names(raws: list[bytes]) -> bytes:
        for number, raw in enumerate(raws):
            (work / f"{number}.eml").write_bytes(raw)
        return b"".join(b"%d.eml\n" % number for number in range(len(raws)))

    for option, spam in (("-n", False), ("-s", True)):
        taught = [raw for folder, raw in history if (folder == "Junk") == spam]
        _run([*command, option], file_names(taught), work)
    answers = _run([*command, "-T"], file_names(messages), work, success=(0, 1, 2))
    places = {"S": "Junk", "U": "Unsure", "H": "INBOX"}
    return [places[line.split()[1]] for line in answers.splitlines()]


def crm114(mail: Mail, work: Path) -> Iterator[float]:
    """pR: the base-10 log odds of spam."""
    judge = (
        f"-{{ isolate (:s:); {{ classify {OSBF} (spam.css | good.css) (:s:) }}; output /:*:s:/ }}"
    )
    learn = {kind: ["crm", f"-{{ learn {OSBF} ({kind}.css) }}"] for kind in ("spam", "good")}
    for command in learn.values():
        _run(command, b"\n", work)
    for folder, raw in mail:
        report = _run(["crm", judge], raw, work)
        score = float(re.findall(r"pR: *(\S+)", report)[0])
        yield score
        if (score if folder == "Junk" else -score) < CRM114_TRAINING_MARGIN:
            _run(learn["spam" if folder == "Junk" else "good"], raw, work)


def ifile(mail: Mail, work: Path) -> Iterator[str]:
    """The likeliest folder."""
    command = ["ifile", "--db-file=./idata", "--verbosity=0"]
    for number, (folder, raw) in enumerate(mail):
        yield _run([*command, "--concise", "--query"], raw, work).strip() if number else ""
        _run([*command, f"--insert={folder}"], raw, work)


def _run(command: list[str], raw: bytes, work: Path, success: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, input=raw, cwd=work, capture_output=True, check=False)
    if done.returncode not in success:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")
