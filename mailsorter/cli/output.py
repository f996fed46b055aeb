"""What people read. Text from mail passes through here, so it is never taken for markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import length_hint

import click
lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from mailsorter.text import printable


def say(line: str = "", *, to_stderr: bool = False) -> None:
    click.echo(printable(line), err=to_stderr)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def say_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print columns. Nothing is cut or wrapped, so that each row stays one line for grep."""
    lines = [headings, *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True))
        click.secho("  ".join(cells).rstrip(), bold=line is headings)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with a task, how much is done, and how much there is (or 0)."""
    if not sys.stderr.isatty():
        yield lambda task, done, total: None
        return
    console = Console(stderr=True, soft_wrap=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bars:
        bar = bars.add_task("Working", total=None)

        def show(task: str, done: int, total: int) -> None:
            if task:
                label = escape(printable(task))
                bars.update(bar, description=label, completed=done, total=total or None)

        yield show


def with_progress[Item](
    items: Iterable[Item], label: str, total: int | None = None
) -> Iterator[Item]:
    """Yield the items, with a progress bar if a person is watching."""
    total = total or length_hint(items)
    with progress_bar() as show:
        for done, item in enumerate(items):
            show(label, done, total)
            yield item
