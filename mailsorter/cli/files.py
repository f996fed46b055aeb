"""Mail files that are named on the command line."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from mailsorter.learning.envelope import Envelope
from mailsorter.learning.features import READ_LIMIT, Features, extract_many
from mailsorter.mailfiles import StoredMessage, read_messages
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
    envelope: Envelope
    features: Features


def read_batches(paths: Sequence[Path]) -> Iterator[list[Parsed]]:
    messages = (message for path in paths for message in read_messages(path, READ_LIMIT))
    for batch in batched(messages, 128):
        features = extract_many([message.raw for message in batch])
        yield [Parsed(m, Envelope(m.raw, m.size), f) for m, f in zip(batch, features, strict=True)]
