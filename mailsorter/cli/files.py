"""Mail files that are named on the command line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from mailsorter.learning.examining import Batch, examine_stored
from mailsorter.mail.content import READ_LIMIT
from mailsorter.mail.files import read_unabridged

paths_argument = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
)


def read_batches(paths: Sequence[Path]) -> Iterator[Batch]:
    return examine_stored(one for path in paths for one in read_unabridged(path, READ_LIMIT))
