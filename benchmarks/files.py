"""`classify` and `train` beside bogofilter, and how soon the quick commands answer."""

import re
import shutil
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks import rig, todays_mail

CONFIG = "state_dir: state\naccounts:\n  pat: {host: localhost, username: pat, password: unused}\n"
RUNS = 3


def write_mboxes(mail, folder):
    with (
        (folder / "all").open("wb") as everything,
        (folder / "good").open("wb") as good,
        (folder / "spam").open("wb") as spam,
    ):
        for is_spam, raw in mail:
            message = re.sub(rb"\n(>*From )", rb"\n>\1", rig.delivered(raw).replace(b"\r\n", b"\n"))
            for mbox in (everything, spam if is_spam else good):
                mbox.write(b"From - Thu Jan  1 00:00:00 2026\n" + message + b"\n\n")


def compare(title, mail, folder):
    write_mboxes(mail, folder)
    (folder / "config.yaml").write_text(CONFIG)

    def ours(name, *arguments):
        call = [sys.executable, "-m", "mailsorter", name, "--config", "config.yaml", *arguments]
        return rig.cost_of(call, cwd=folder)

    def theirs(*arguments):
        return rig.cost_of(["bogofilter", "-C", "-d", "words", "-M", *arguments], cwd=folder)

    def learning():
        for made in ("state", "words"):
            shutil.rmtree(folder / made, ignore_errors=True)
        return (
            ours("train", "--good", "good").cpu + ours("train", "--spam", "spam").cpu,
            theirs("-n", "-I", "good").cpu + theirs("-s", "-I", "spam").cpu,
        )

    def judging():
        return ours("classify", "all").cpu, theirs("-T", "-I", "all").cpu

    for job, measure in [("train", learning), ("classify", judging)]:
        own, peer = map(min, zip(*(measure() for _ in range(RUNS)), strict=True))
        print(
            f"{job}, {title}: {own:.2f} s of CPU; bogofilter {peer:.2f} s; {peer / own:.1f} times"
        )
    print(f"classify, {title}: {ours('classify', 'all').megabytes:.0f} MB", flush=True)
    return ours


def main():
    asked = rig.arguments(__doc__, messages=10_000)
    corpus = rig.corpus_mail(asked.corpus)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare("corpus", islice(cycle(corpus), asked.messages), folder)
        ours = compare("today's mail", todays_mail.generate(asked.messages), folder)
        (folder / "one.eml").write_bytes(corpus[0][1])
        calls = [("status", "--help"), ("status",), ("log",), ("classify", "one.eml")]
        for call in [*calls, ("explain", "one.eml"), ("train", "--good", "one.eml"), ("report",)]:
            print(f"{' '.join(call)}: {min(ours(*call).seconds for _ in range(5)) * 1000:.0f} ms")
        call = [sys.executable, "-m", "mailsorter", "--help"]
        print(f"--help: {min(rig.cost_of(call).seconds for _ in range(5)) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
