"""How much of the last month's mail would have gone to a `bulk_folder`. It changes nothing."""

from dataclasses import replace
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.mail.folders import Role
from mailsorter.policy.rules import decide
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.memory import StoredMemory
from mailsorter.sorting.passes import borrowing
from mailsorter.sorting.report import Progress

MONTH = 30 * 86400
LOOKED_AT = 1000  # messages


class Preview(NamedTuple):
    unread: int  # how many would have gone with that value of `bulk_takes`
    mailings: int  # likewise
    messages: int
    is_whole: bool  # whether that is all of the month's


def preview(account: Account, folder: str, progress: Progress) -> Preview:
    account = replace(account, bulk_folder=folder)
    with borrowing(account, dry_run=True) as steps:
        steps.report.progress = progress
        steps.catch_up()
        places = steps.store.folders.present(Role.INBOX, Role.BULK, Role.KEPT, Role.ALL_MAIL)
        newest = steps.store.messages.newest_in(places, LOOKED_AT)
        month = [message for message in newest if message.arrived > steps.report.now - MONTH]
        readings = steps.reader.read(month, "Looking at last month's mail")
        memory = StoredMemory(account, steps.store)
        cases = [memory.case(reading.mail) for reading in readings]

        def taken(*, takes_all_mailings: bool) -> int:
            policy = replace(memory.policy, takes_all_mailings=takes_all_mailings)
            return sum(decide(one._replace(policy=policy)).outcome is Outcome.BULK for one in cases)

        unread, mailings = taken(takes_all_mailings=False), taken(takes_all_mailings=True)
    return Preview(unread, mailings, len(cases), len(month) < LOOKED_AT)
