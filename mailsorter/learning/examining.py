"""From a message's bytes to all that the models and the rules need, with one reading of it."""

from collections.abc import Sequence
from typing import NamedTuple

from mailsorter.learning.features import Features, features_of
from mailsorter.mail.content import read
from mailsorter.mail.headers import Headers
from mailsorter.mail.traits import Traits


class Examined(NamedTuple):
    headers: Headers
    features: Features
    traits: Traits


def examine(raws: Sequence[bytes]) -> list[Examined]:
    contents = list(map(read, raws))
    found = zip(map(Headers, raws), features_of(contents), contents, strict=True)
    return [
        Examined(headers, features, Traits(headers, content))
        for headers, features, content in found
    ]
