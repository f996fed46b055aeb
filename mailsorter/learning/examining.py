"""From a message's bytes to all that the models and the rules need, with one reading of it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from mailsorter.learning.features import BATCH, Features, features_of
from mailsorter.mail.content import Content, read, read_enough
from mailsorter.mail.files import StoredMessage
from mailsorter.mail.headers import Headers
from mailsorter.mail.traits import Traits


class Examined(NamedTuple):
    headers: Headers
    features: Features
    traits: Traits


Batch = list[tuple[StoredMessage, Examined]]


def examine(raws: Sequence[bytes]) -> list[Examined]:
    return _examined([(raw, 0, read(raw)) for raw in raws])


def examine_stored(messages: Iterable[StoredMessage]) -> Iterator[Batch]:
    """A batch at a time. Each message is abridged, so it is judged as it would be on a server."""
    # Until it has seen a large block freed, glibc hands each batch's arrays back to the kernel.
    # Faulting them in again takes a tenth of the time.
    bytes(16 << 20)
    for batch in batched(map(_read_stored, messages), BATCH):
        examined = _examined([(one.raw, one.size, content) for one, content in batch])
        yield [(one, its) for (one, _), its in zip(batch, examined, strict=True)]


def _read_stored(message: StoredMessage) -> tuple[StoredMessage, Content]:
    raw, content = read_enough(message.raw)
    return message._replace(raw=raw), content


def _examined(messages: Sequence[tuple[bytes, int, Content]]) -> list[Examined]:
    """From each message's bytes, its size or 0, and what was read of it."""
    all_features = features_of(content for _, _, content in messages)
    return [
        Examined(headers := Headers(raw, size, content.headers), features, Traits(headers, content))
        for (raw, size, content), features in zip(messages, all_features, strict=True)
    ]
