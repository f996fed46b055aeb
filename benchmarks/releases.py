"""A first run and a backlog over IMAP, beside another release in the same run.

Each release learns 2,000 good messages and 2,000 spams on Dovecot, and then judges the new mail.
They take turns, and the best of the rounds counts.

    git worktree add ../0.2.0 3fe47c5
    python -m benchmarks.releases today-a --other ../0.2.0
"""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

from benchmarks import rig
from mailsorter.cli.output import say_table
from tests.owner import Owner
from tests.sorter import Sorter


def costs(source, mail, amount):
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner:
        call = Sorter(folder, owner).call("run", "--once")
        options = {"cwd": source, "env": rig.as_installed(folder) | {"PYTHONPATH": str(source)}}
        rig.cost_of(Sorter(folder / "compiling", owner).call("run", "--once"), **options)
        rig.fill_history(owner, mail)
        yield "a first run", rig.cost_of(call, **options)
        rig.fill(owner, "INBOX", rig.endless(mail[::-1]), amount, read=False)
        yield f"a backlog of {amount:,}", rig.cost_of(call, **options)


def main():
    asked = rig.arguments(__doc__, other=Path(), messages=5000, rounds=2)
    mail, found = rig.corpus_mail(asked.corpus), defaultdict(list)
    sources = {"this": Path.cwd(), "other": asked.other.resolve()}
    for _ in range(asked.rounds):
        for name, source in sources.items():
            for job, cost in costs(source, mail, asked.messages):
                found[job, name].append(cost)
    rows = [
        [job, name, *(f"{min(values):.1f}" for values in zip(*its, strict=True))]
        for (job, name), its in sorted(found.items())
    ]
    say_table(["job", "release", "seconds", "CPU", "MB"], rows)


if __name__ == "__main__":
    main()
