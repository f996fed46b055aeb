"""What people read. Text from mail passes through here, so it is never taken for markup."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import TypeVar

import click

from mailsorter.text import printable

Item = TypeVar("Item")


def say(line: str = "") -> None:
    click.echo(printable(line))


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print columns. Nothing is cut or wrapped, so that each row stays one line for grep."""
    from rich.cells import cell_len

    lines = [headings, *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True))
        click.secho("  ".join(cells).rstrip(), bold=line is headings)


def with_progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a progress bar if a person is watching."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    label = escape(printable(label))
    yield from track(items, label, total, console=Console(stderr=True), transient=True)


def local_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}"
