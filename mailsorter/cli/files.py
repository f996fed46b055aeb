"""Mail files that are named on the command line."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from mailsorter.learning.examining import examine
from mailsorter.learning.features import BATCH, READ_LIMIT, Features
from mailsorter.mail.files import StoredMessage, read_messages
from mailsorter.mail.headers import Headers
from mailsorter.mail.traits import Traits
from mailsorter.sequences import batched

paths_argument = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
)


class Parsed(NamedTuple):
    stored: StoredMessage
    headers: Headers
    features: Features
    traits: Traits


def read_batches(paths: Sequence[Path]) -> Iterator[list[Parsed]]:
    # Until it has seen a large block freed, glibc hands each batch's arrays back to the kernel.
    # Faulting them in again takes a tenth of the time.
    bytes(16 << 20)
    messages = (message for path in paths for message in read_messages(path, READ_LIMIT))
    for batch in batched(messages, BATCH):
        examined = examine([message.raw for message in batch])
        yield [Parsed(message, *its) for message, its in zip(batch, examined, strict=True)]
