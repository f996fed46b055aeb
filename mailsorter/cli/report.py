import os
from dataclasses import asdict
from datetime import date, timedelta
from pathlib import Path

import click

from mailsorter.cli.log import as_record
from mailsorter.cli.options import account_options, chosen_account, json_option
from mailsorter.cli.output import say, say_json
from mailsorter.errors import UsageError
from mailsorter.report.figures import gather
from mailsorter.report.page import render
from mailsorter.store import reading


@click.command()
@account_options
@click.option("--days", default=30, type=click.IntRange(1, 366), help="How far back. Default: 30.")
@click.option(
    "--output",
    "-o",
    default="mailsorter-report.html",
    type=click.Path(dir_okay=False, allow_dash=True),
    help="The file to write, or - for standard output. Default: mailsorter-report.html.",
)
@json_option
def report(
    config_path: Path | None, account_name: str | None, days: int, output: str, as_json: bool
) -> None:
    """Write one HTML page with plots of what was sorted and corrected.

    \b
    Examples:
      mailsorter report
      mailsorter report --days 90 --output report.html
    """
    account, today = chosen_account(config_path, account_name), date.today()
    with reading(account.store_path) as store:
        figures = gather(account, store, today - timedelta(days - 1), today)
    if as_json:
        lists = {
            "least_sure": list(map(as_record, figures.least_sure)),
            "never_read": [sender._asdict() for sender in figures.never_read],
        }
        say_json(asdict(figures) | lists)
    elif output == "-":
        click.echo(render(figures).encode())
    else:
        _write(output, render(figures).encode())
        say(f"Wrote {output}. Open it in a browser.")


def _write(path: str, page: bytes) -> None:
    """A new file is private, since the page shows who writes to the owner."""
    try:
        with open(path, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(page)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}.") from error
