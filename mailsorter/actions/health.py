"""Whether an account is alive and learning, as its store and its locks show."""

import os
import time
from collections import Counter
from dataclasses import dataclass, field

from mailsorter.config import Account
from mailsorter.config.places import command_line, system_unit
from mailsorter.errors import StoreError, UsageError
from mailsorter.learning.lesson import Source
from mailsorter.mail.mailbox import INBOX
from mailsorter.store import Store, locks, reading

LATELY = 30  # days
GRACE = 900  # seconds that a running daemon may be late with a pass before it counts as failing


@dataclass
class Health:
    running: bool = False
    connected: bool = False
    failure: str | None = None
    failing_since: float | None = None
    warnings: list[str] = field(default_factory=list)
    last_pass: float | None = None
    spam_lessons: int = 0
    good_lessons: int = 0
    drags: int = 0
    folder_lessons: dict[str, int] = field(default_factory=dict)
    spam_waits_for: str | None = None
    filing: bool = False
    filing_waits_for: str | None = None
    bulk_folder: str | None = None
    verdicts: dict[str, int] = field(default_factory=dict)
    corrected: int = 0
    corrected_share: float | None = None

    @property
    def state(self) -> str:
        if self.failure:
            return "FAILING"
        if not self.running:
            return "the daemon is not running"
        return "connected" if self.connected else "starting"


def check_access(account: Account) -> None:
    """From outside a private state folder, a healthy service would look dead."""
    folder = next(one for one in account.store_path.parents if os.access(one, os.F_OK))
    if not os.access(folder, os.X_OK):
        again = command_line(account.config_path, "status")
        who = "" if system_unit(account.config_path) else " as its owner"
        raise UsageError(f"cannot tell, since {folder} belongs to another user. Run{who}: {again}")


def health_of(account: Account) -> Health:
    health = Health(filing=bool(account.file_into), bulk_folder=account.bulk_folder)
    try:
        started = locks.daemon_started(account.store_path)
        health.running = started is not None
        with reading(account.store_path) as store:
            _fill(health, store)
        if not health.failure and locks.last_turn_failed(account.store_path):
            health.failure = (
                f"The last write to {account.store_path} failed, and no mail moves until one "
                "works. Is the disk full? The log has the cause."
            )
    except StoreError as error:
        health.failure = str(error)
        return health
    if started is not None and not health.failure:
        now = time.time()
        if started > now:  # The clock has been set back since.
            started = 0
        last_sign = max(health.last_pass or 0, started) or now
        if now - last_sign > account.poll_interval + GRACE:
            health.failure = (
                f"No pass has finished for {(now - last_sign) / 60:,.0f} minutes. See the log."
            )
        health.connected = not health.failure and (health.last_pass or -1) >= started
    if not health.filing:
        health.filing_waits_for = None
    return health


def _fill(health: Health, store: Store) -> None:
    facts = store.facts
    health.failure, health.failing_since = facts.failure, facts.failing_since
    health.last_pass, health.warnings = facts.last_pass or None, facts.warnings
    health.spam_waits_for, health.filing_waits_for = facts.spam_waits_for, facts.filing_waits_for
    folders: Counter[str] = Counter()
    for spam, folder, source, count in store.lessons.totals():
        health.spam_lessons += count * spam
        health.good_lessons += count * (not spam)
        health.drags += count * (source is Source.DRAG)
        folders[folder or INBOX] += count
    health.folder_lessons = {name: n for name, n in folders.most_common() if name != INBOX}
    for outcome, count, corrected in store.log.verdict_totals(time.time() - LATELY * 86400):
        health.verdicts[outcome] = count
        health.corrected += corrected
    if health.verdicts:
        health.corrected_share = health.corrected / sum(health.verdicts.values())
