import sys
from pathlib import Path

import click

from mailsorter import config
from mailsorter.cli.backlog import say_moved, say_piles
from mailsorter.cli.options import account_options
from mailsorter.cli.output import progress_bar
from mailsorter.daemon.census import Census
from mailsorter.daemon.logs import errors_to_the_journal, start_logging
from mailsorter.daemon.once import run_once
from mailsorter.errors import UsageError
from mailsorter.sorting.backlog import Backlog
lazy from mailsorter.daemon.service import Daemon  # `--once` has no use for a scheduler.


@click.command()
@account_options
@click.option("--once", is_flag=True, help="Do one whole pass, then exit.")
@click.option("--dry-run", is_flag=True, help="Say what it would do, and change nothing.")
@click.option("--backlog", is_flag=True, help="Also sort the unread mail already in the inbox.")
@click.option("--with-read", is_flag=True, help="With --once --backlog, read mail too.")
@click.option("--verbose", "-v", is_flag=True, help="Also log mail that stays in the inbox.")
def run(
    config_path: Path | None,
    account_name: str | None,
    once: bool,
    dry_run: bool,
    backlog: bool,
    with_read: bool,
    verbose: bool,
) -> None:
    """Sort new mail and learn from drags, until stopped.

    The first run learns from the mail that you already have, and moves none of it.
    SIGHUP reloads the config.

    \b
    Examples:
      mailsorter run
      mailsorter run --once --backlog --dry-run    what it would clear from the inbox
      mailsorter run --once --backlog              clear it, even while the daemon runs
      mailsorter run --once --backlog --with-read  read mail too, but none to the spam folder
    """
    if with_read and not (once and backlog):
        raise UsageError("--with-read needs --once and --backlog.")
    start_logging(verbose=verbose, dry_run=dry_run)

    def load() -> config.Config:
        return config.load(config.find(config_path))

    with errors_to_the_journal():
        if once:
            users = Census(only=account_name, dry_run=dry_run).take(load())
            accounts = list(users.accounts.values())
            backlogs = {account.name: Backlog(with_read) for account in accounts if backlog}
            with progress_bar() as progress:
                code = run_once(accounts, backlogs, progress, dry_run=dry_run)
            is_named = bool(account_name) or len(accounts) > 1
            for name, cleared in backlogs.items():
                if cleared.is_finished and dry_run:
                    say_piles(name, cleared)
                elif cleared.is_finished:
                    say_moved(name, cleared, config.find(config_path), name_it=is_named)
            sys.exit(code or int(bool(users.failure)))

        Daemon(load, only=account_name, dry_run=dry_run, backlog=backlog).run()
