"""How much of the last month's mail would have gone to a `bulk_folder`. It changes nothing."""

from dataclasses import replace
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.learning.odds import Odds
from mailsorter.mail.mailbox import Role
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.passes import Sorter
from mailsorter.sorting.work import Progress, working

MONTH = 30 * 86400
LOOKED_AT = 1000  # messages


class Preview(NamedTuple):
    bulk: int
    messages: int
    is_whole: bool  # whether that is all of the month's


def preview(account: Account, folder: str, progress: Progress) -> Preview:
    with working(replace(account, bulk_folder=folder), dry_run=True) as work:
        work.progress = progress
        Sorter().catch_up(work)
        places = work.store.folders.present(Role.INBOX, Role.BULK, Role.KEPT, Role.ALL_MAIL)
        newest = work.store.messages.newest_in(places, LOOKED_AT)
        month = [message for message in newest if message.arrived > work.now - MONTH]
        rules, unjudged = work.rules, Odds(0, spam_ready=False)
        outcomes = [
            rules.verdict_on(reading.headers, unjudged, reading.traits).outcome
            for reading in work.read(month, "Looking at last month's mail")
        ]
    return Preview(outcomes.count(Outcome.BULK), len(outcomes), len(month) < LOOKED_AT)
