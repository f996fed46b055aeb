"""A mailbox in which every message is a mailing from a sender of its own. It takes no corpus."""

import argparse
from contextlib import closing
from itertools import count

from benchmarks import rig
from tests.owner import Owner
from tests.sorter import Sorter

MAILING = (
    "From: Shop {0} <news@shop{0}.example>\r\nSubject: This week at shop {0}\r\n"
    "List-Unsubscribe: <https://shop{0}.example/leave>\r\n\r\nHere is what is new.\r\n"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--senders", type=int, nargs="+", default=[10_000, 100_000])
    with rig.dovecot() as (server, folder):
        for size in parser.parse_args().senders:
            with closing(Owner(server)) as owner:
                mail = (rig.delivered(MAILING.format(number).encode()) for number in count())
                rig.fill(owner, "INBOX", mail, size)
                sorter = Sorter(folder / str(size), owner, bulk_folder="Later")
                first = rig.cost_of(sorter.call("run", "--once"))
                rig.fill(owner, "INBOX", mail, 1, read=False)
                one = rig.cost_of(sorter.call("run", "--once"))
                print(f"{size:,} senders: a first run takes {first.cpu:.1f} s of CPU")
                print(f"and {first.megabytes:.0f} MB, and one new message {one.cpu:.2f} s")
                rig.time_calls(sorter, "senders", "senders --sender shop77.", "report -o -")


if __name__ == "__main__":
    main()
