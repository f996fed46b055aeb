"""Seeded, made-up mail. Every address is in a domain reserved for examples."""

import random
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.charset import QP, Charset
from email.header import Header
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import format_datetime, formataddr, parseaddr
from itertools import cycle, islice

from mailsorter.demo.kinds import GOOD_KINDS, KINDS, SPAM_KINDS, Kind

_FIRST_DATE = datetime(2024, 1, 1, tzinfo=UTC)
_WIRE_FORMAT = compat32.clone(linesep="\r\n")
_UTF8 = Charset("utf-8")
_UTF8.body_encoding = QP


class Samples:
    """A source of messages, each with a Message-ID of its own. One seed gives one sequence."""

    def __init__(self, seed: int = 0, to: str = "pat@example.org") -> None:
        self._random = random.Random(seed)
        self._to = to
        self._date = _FIRST_DATE

    def good(self, count: int) -> list[bytes]:
        return [self.make(kind) for kind in islice(cycle(GOOD_KINDS), count)]

    def spam(self, count: int) -> list[bytes]:
        return [self.make(kind) for kind in islice(cycle(SPAM_KINDS), count)]

    def many(self, kind: str, count: int) -> list[bytes]:
        return [self.make(kind) for _ in range(count)]

    def make(
        self,
        kind: str,
        *,
        sender: str | None = None,
        subject: str | None = None,
        text: str | None = None,
        headers: Mapping[str, str | None] | None = None,
    ) -> bytes:
        """One message of a kind in `KINDS`. `headers` adds or replaces, and None removes."""
        phrases = KINDS[kind]
        name, address = parseaddr(sender or self._pick(phrases.senders)[0])
        self._date += timedelta(minutes=self._random.randint(5, 300))
        domain = address.rpartition("@")[2]
        fields = {
            "From": formataddr((name, address)),
            "To": self._to,
            "Subject": subject or self._pick(phrases.subjects)[0],
            "Date": format_datetime(self._date),
            "Message-ID": f"<{self._random.getrandbits(80):020x}@{domain}>",
            "List-Id": phrases.mailing_list and f"<{phrases.mailing_list}>",
            "List-Unsubscribe": f"<https://{domain}/leave>" if phrases.unsubscribe else None,
            **(headers or {}),
        }
        message = self._body(phrases, domain, text)
        for field, value in fields.items():
            if value is not None:
                message[field] = value if value.isascii() else Header(value, "utf-8").encode()
        return message.as_bytes(policy=_WIRE_FORMAT)

    def _body(self, kind: Kind, domain: str, own_text: str | None) -> MIMEText:
        sentences = (
            [own_text] if own_text else self._pick(kind.sentences, self._random.randint(4, 6))
        )
        for number in range(kind.pictures):
            sentences.append(f'<a href="https://{domain}/{number}"><img src="{number}.png"></a>')
        if kind.html:
            sentences = ["<html><body>", *(f"<p>{s}</p>" for s in sentences), "</body></html>"]
        text = "\n".join(sentences) + "\n"
        charset = None if text.isascii() else _UTF8
        return MIMEText(text, "html" if kind.html else "plain", charset)  # type: ignore[arg-type]

    def _pick(self, alternatives: str, count: int = 1) -> list[str]:
        return [
            re.sub(r"\{number\}", lambda _: str(self._random.randint(1000, 9999)), choice.strip())
            for choice in self._random.sample(alternatives.split("|"), count)
        ]
