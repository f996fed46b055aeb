import sys
from dataclasses import replace
from pathlib import Path

import click

from mailsorter import config
from mailsorter.cli.options import account_options, chosen_accounts
from mailsorter.cli.output import progress_bar
from mailsorter.daemon.logs import start_logging
from mailsorter.daemon.once import run_once


@click.command()
@account_options
@click.option("--once", is_flag=True, help="Do one whole pass, then exit.")
@click.option("--dry-run", is_flag=True, help="Say what it would do, and change nothing.")
@click.option("--backlog", is_flag=True, help="Also judge unread mail from before the first run.")
@click.option("--verbose", "-v", is_flag=True, help="Also log mail that stays in the inbox.")
def run(
    config_path: Path | None,
    account_name: str | None,
    once: bool,
    dry_run: bool,
    backlog: bool,
    verbose: bool,
) -> None:
    """Sort new mail and learn from drags, until stopped.

    The first run learns from the mail that you already have, and moves none of it.
    SIGHUP reloads the config.

    \b
    Examples:
      mailsorter run
      mailsorter run --once --backlog --dry-run
    """
    start_logging(verbose=verbose, dry_run=dry_run)
    if once:
        accounts = chosen_accounts(config_path, account_name)
        with progress_bar() as progress:
            sys.exit(run_once(accounts, progress, dry_run=dry_run, backlog=backlog))

    from mailsorter.daemon.service import Daemon  # `--once` has no use for a scheduler.

    def load() -> config.Config:
        loaded = config.load(config.find(config_path))
        if account_name is None:
            return loaded
        return replace(
            loaded, accounts={account_name: chosen_accounts(config_path, account_name)[0]}
        )

    Daemon(load, dry_run=dry_run, backlog=backlog).run()
