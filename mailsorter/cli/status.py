import sys
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

import click

from mailsorter.cli.options import account_options, chosen_accounts, json_option
from mailsorter.cli.output import say, say_json
from mailsorter.cli.times import ago, local_time
from mailsorter.config import Account
from mailsorter.errors import StoreError
from mailsorter.learning.lesson import Source
from mailsorter.mail.mailbox import INBOX
from mailsorter.store import Store, locks, reading
from mailsorter.text import plural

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


@click.command()
@account_options
@json_option
def status(config_path: Path | None, account_name: str | None, as_json: bool) -> None:
    """Show whether each account is alive and learning. Exits with 1 if one is failing.

    \b
    Examples:
      mailsorter status
      mailsorter status --account pat --json
    """
    accounts = {one.name: _health(one) for one in chosen_accounts(config_path, account_name)}
    if as_json:
        say_json({name: asdict(health) for name, health in accounts.items()})
    else:
        for name, health in accounts.items():
            _show(name, health)
    sys.exit(1 if any(health.failure for health in accounts.values()) else 0)


def _health(account: Account) -> Health:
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
            health.failure = f"No pass has finished since {local_time(last_sign)}. See the log."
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
    for outcome, count, corrected in store.events.verdict_totals(time.time() - LATELY * 86400):
        health.verdicts[outcome] = count
        health.corrected += corrected
    if health.verdicts:
        health.corrected_share = health.corrected / sum(health.verdicts.values())


def _show(name: str, health: Health) -> None:
    def line(label: str, text: str) -> None:
        say(f"  {label:<14}{text}")

    if health.failure:
        say(f"{name}: FAILING")
        for text in health.failure.splitlines():
            line("cause", text)
        if health.failing_since:
            line("since", _when(health.failing_since))
        line("daemon", "running" if health.running else "not running")
        if not (health.last_pass or health.failing_since):
            return  # The store cannot be read, and noughts would say that all is lost.
    else:
        running = "connected" if health.connected else "starting"
        say(f"{name}: {running if health.running else 'the daemon is not running'}")
    line("last pass", _when(health.last_pass) if health.last_pass else "none yet")
    learned = f"{health.good_lessons:,} good and {health.spam_lessons:,} spam messages"
    line("learned", f"{learned}, {health.drags:,} from your drags")
    line("spam sorting", _readiness(health.spam_waits_for))
    bulk = health.bulk_folder
    line("bulk", f"on, to {bulk}" if bulk else "off. Set bulk_folder to turn it on")
    if health.filing:
        folders = plural(len(health.folder_lessons), "folder")
        line("filing", _readiness(health.filing_waits_for, f"on, for {folders}"))
    else:
        line("filing", "off. Set file_into to turn it on")
    if health.verdicts:
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in health.verdicts.items())
        corrected = f"you corrected {health.corrected:,} ({health.corrected_share:.1%})"
        line(f"last {LATELY} days", f"{outcomes}; {corrected}")
    for warning in health.warnings:
        line("warning", warning)


def _when(moment: float) -> str:
    return f"{local_time(moment)} ({ago(moment)})"


def _readiness(waits_for: str | None, ready: str = "on") -> str:
    return f"waiting for {waits_for}" if waits_for else ready
