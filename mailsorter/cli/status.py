import sys
from pathlib import Path

import click

from mailsorter.actions.health import LATELY, Health, check_access, health_of
from mailsorter.actions.roster import last_failure
from mailsorter.cli.options import account_options, chosen_users, json_option
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.cli.times import ago
from mailsorter.text import local_time, plural

MOST_IN_FULL = 2  # accounts. More are shown as a table.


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
