"""`status`: whether each account is alive and learning, as its store and its locks show."""

import os
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import click

from mailsorter.actions.roster import last_failure
from mailsorter.cli.options import account_options, ago, chosen_users, json_option
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.config import Account
from mailsorter.config.places import command_line, system_unit
from mailsorter.errors import StoreError, UsageError
from mailsorter.learning.lesson import Source
from mailsorter.mail.folders import INBOX
from mailsorter.store import Store, locks, reading
from mailsorter.text import local_time, plural

LATELY = 30  # days
GRACE = 900  # seconds that a running daemon may be late with a pass before it counts as failing

MOST_IN_FULL = 2  # accounts. More are shown as a table.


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


@click.command()
@account_options
@json_option
def status(config_path: Path | None, account_name: str | None, as_json: bool) -> None:
    """Show whether each account is alive and learning. Exits with 1 if one is failing.

    Three accounts or more are shown as a table, with the failing ones first.

    \b
    Examples:
      mailsorter status
      mailsorter status --account pat --json
    """
    loaded, users = chosen_users(config_path, account_name)
    for account in {one.state_dir: one for one in users.accounts.values()}.values():
        check_access(account)
    healths = {name: health_of(account) for name, account in users.accounts.items()}
    if as_json:
        say_json({name: vars(health) for name, health in healths.items()})
    else:
        _show_all(sorted(healths.items(), key=lambda pair: not pair[1].failure))
    listing_failure = None if account_name else users.failure or last_failure(loaded)
    if listing_failure and not users.failure:
        say(f"Error: when `run` last tried it, {listing_failure} See the log.", to_stderr=True)
    sys.exit(1 if listing_failure or any(health.failure for health in healths.values()) else 0)


def _show_all(healths: list[tuple[str, Health]]) -> None:
    if len(healths) <= MOST_IN_FULL:
        for name, health in healths:
            _show(name, health)
        return
    headings = "account", "state", "last pass", "good", "spam", "corrected", "note"
    say_table(headings, (_row(name, health) for name, health in healths))
    failing = sum(bool(health.failure) for _, health in healths)
    say(f"{failing:,} of {len(healths):,} failing. For one in full, add --account NAME.")


def _row(name: str, health: Health) -> tuple[str, ...]:
    waiting = health.spam_waits_for and _readiness(health.spam_waits_for)
    note = health.failure or next(iter(health.warnings), waiting or "")
    return (
        name,
        health.state if health.running or health.failure else "not running",
        ago(health.last_pass) if health.last_pass else "none yet",
        f"{health.good_lessons:,}",
        f"{health.spam_lessons:,}",
        "" if health.corrected_share is None else f"{health.corrected_share:.1%}",
        note.partition("\n")[0],
    )


def _show(name: str, health: Health) -> None:
    def line(label: str, text: str) -> None:
        say(f"  {label:<14}{text}")

    say(f"{name}: {health.state}")
    if health.failure:
        for text in health.failure.splitlines():
            line("cause", text)
        if health.failing_since:
            line("since", _when(health.failing_since))
        line("daemon", "running" if health.running else "not running")
        if not (health.last_pass or health.failing_since):
            return  # The store cannot be read, and noughts would say that all is lost.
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
