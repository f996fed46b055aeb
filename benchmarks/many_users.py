"""What accounts cost before they hold mail: a long list of users, and a daemon with empty ones."""

import argparse
import shutil
import sys
import time
from contextlib import closing

import yaml

from benchmarks import rig
from tests.owner import Owner
from tests.sorter import Sorter, account_of

TAKE_CENSUS = """
import pathlib, sys
from mailsorter import config
from mailsorter.actions.roster import users_of
users_of(config.load(pathlib.Path(sys.argv[1])))
"""


def configure(sorter, command):
    defaults = account_of(sorter.owner, username="{name}")
    config = {"state_dir": "state", "accounts_command": command, "defaults": defaults}
    sorter.config_file.write_text(yaml.safe_dump(config))


def empty_accounts(server, sorter, count):
    for number in range(1, count + 1):
        server.add_user(f"user{number}")
    configure(sorter, f"seq -f user%.0f {count}")
    for run in "first run", "later run":
        with sorter.daemon() as daemon:
            rig.wait_for(lambda: sorter.command("status").stdout.count("connected") == count)
            time.sleep(3)
            peak = rig.megabytes_of(daemon.process, "VmHWM")
        print(f"{count} empty accounts, {run}: at most {peak:.0f} MB")


def long_list(sorter, count):
    def show(job, call):
        cost = rig.cost_of(call)
        print(f"{count:,} users, {job}: {cost.cpu:.2f} s of CPU, {cost.megabytes:.0f} MB")

    configure(sorter, f"seq -f user%.0f {count}")
    for number in range(1, count + 1):
        if not (store := sorter.state_dir / f"user{number}.sqlite3").exists():
            shutil.copy(sorter.state_dir / "user1.sqlite3", store)
    show("loading", [sys.executable, "-c", TAKE_CENSUS, sorter.config_file])
    show("status --account", sorter.call("status", "--account", "user1"))
    show("status", sorter.call("status"))


def too_many(sorter):
    configure(sorter, "seq -f user%.0f 1e12")
    start = time.perf_counter()
    refusal = sorter.process("status", "--account", "nobody").stderr.decode().strip()
    print(f"an endless list, after {time.perf_counter() - start:.2f} s: {refusal}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--empty", type=int, default=50)
    parser.add_argument("--users", type=int, nargs="*", default=[1000, 10_000])
    asked = parser.parse_args()
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner:
        sorter = Sorter(folder, owner)
        empty_accounts(server, sorter, asked.empty)
        for count in asked.users:
            long_list(sorter, count)
        too_many(sorter)


if __name__ == "__main__":
    main()
