"""From a message's bytes to all that the models and the rules need, with one reading of it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mailsorter.learning.features import Features, features_of
from mailsorter.mail.content import Content, read, read_enough
from mailsorter.mail.files import StoredMessage
from mailsorter.mail.headers import Headers
from mailsorter.mail.kinds import Mail


class Examined(NamedTuple):
    mail: Mail
    features: Features


Batch = list[tuple[StoredMessage, Examined]]


def examine(raws: Sequence[bytes]) -> list[Examined]:
    return examine_read([(raw, 0, read(raw)) for raw in raws])


def examine_stored(messages: Iterable[StoredMessage]) -> Batch:
    """Each message is abridged, so it is judged as it would be on a server."""
    batch = list(map(_read_stored, messages))
    examined = examine_read([(one.raw, one.size, content) for one, content in batch])
    return [(one, its) for (one, _), its in zip(batch, examined, strict=True)]


def _read_stored(message: StoredMessage) -> tuple[StoredMessage, Content]:
    raw, content = read_enough(message.raw)
    return message._replace(raw=raw), content


def examine_read(messages: Sequence[tuple[bytes, int, Content]]) -> list[Examined]:
    """From each message's bytes, its size or 0, and what was read of it."""
    all_features = features_of(content for _, _, content in messages)
    return [
        Examined(Mail(Headers(raw, size, content.headers), content), features)
        for (raw, size, content), features in zip(messages, all_features, strict=True)
    ]
