"""Made-up mail in the shape of today's, for timing: the public corpora are twenty years old.

Each message has about 6 kB of signed headers and 60 kB of HTML, and one in a hundred has an
attachment of megabytes. The words are nonsense, so it says nothing about accuracy on real mail.

    python benchmarks/todays_mail.py 10000 > today.mbox
"""

import base64
import binascii
import random
import sys
from collections.abc import Iterator
from email.utils import formatdate
from itertools import accumulate

SPAM_SHARE = 0.4
HTML_ONLY_SHARE = 0.3
ATTACHMENT_SHARE = 0.01
HTML_SIZE = 57_000  # before quoted-printable
FIRST_DATE = 1_750_000_000

SYLLABLES = [first + second for first in "bcdfghlmnprstvw" for second in [*"aeiou", "an", "er"]]
RULE = "@media (max-width:600px){{.c{0}{{width:100%!important;padding:{0}px!important}}}}\n"
ROW = """\
<tr><td align="center" valign="top" class="c{number}" style="padding:12px 24px;margin:0">
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" border="0"
 style="border-collapse:collapse;mso-table-lspace:0pt;mso-table-rspace:0pt;max-width:600px">
<tr><td width="120"><img src="https://img.{domain}/{image}.png" width="120" alt="{label}"
 style="display:block;border:0;outline:none;text-decoration:none;height:auto"></td>
<td style="font-family:Helvetica,Arial,sans-serif;font-size:16px;line-height:24px;color:#{colour}">
<p style="margin:0 0 12px 0;mso-line-height-rule:exactly">{text}</p>
<a href="https://click.{domain}/ls/click?upn={tracker}" target="_blank"
 style="background:#{colour};border-radius:4px;color:#ffffff;padding:8px 16px">{label}</a>
</td></tr></table></td></tr>
"""


def generate(count: int, seed: int = 0) -> Iterator[tuple[bool, bytes]]:
    """Yield whether each message is spam, and its bytes. One seed always gives the same mail."""
    chance = random.Random(seed)
    authors = {spam: _Author(chance, spam) for spam in (False, True)}
    for number in range(count):
        spam = chance.random() < SPAM_SHARE
        yield spam, authors[spam].message(FIRST_DATE + 60 * number)


class _Author:
    """Writes one class of mail. Its words and senders are the same under every seed."""

    def __init__(self, chance: random.Random, spam: bool) -> None:
        self._chance = chance
        common, own = _words(random.Random("common")), _words(random.Random(spam))
        self._words = [word for pair in zip(common, own, strict=True) for word in pair]
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))
        self._domains = [f"{word}.example" for word in own[-2000 if spam else -100 :]]

    def message(self, date: int) -> bytes:
        domain = self._chance.choice(self._domains)
        paragraphs = [self._sentence(12) for _ in range(HTML_SIZE // 1020)]
        body = _text_part("html", self._page(domain, paragraphs))
        if self._chance.random() > HTML_ONLY_SHARE:
            plain = _text_part("plain", "\n\n".join(paragraphs))
            body = self._multipart("alternative", plain, body)
        if self._chance.random() < ATTACHMENT_SHARE:
            body = self._multipart("mixed", body, self._attachment())
        return self._headers(domain, formatdate(date)).encode() + body

    def _headers(self, domain: str, date: str) -> str:
        signed = f"a=rsa-sha256; c=relaxed/relaxed; d={domain}; s=s1;\n\th=from:to:subject:date;"
        results = f"mx.example.org;\n\tdkim=pass header.d={domain}; spf=pass; dmarc=pass"
        lines = [f"Return-Path: <bounce-{self._token(24)}@{domain}>"]
        for hop in (3, 2, 1):
            lines += [
                f"Received: from out{hop}.{domain} ([192.0.2.{self._chance.randrange(255)}])\n"
                f"\tby mx{hop}.example.org with ESMTPS id {self._token(12)}; {date}",
                f"ARC-Seal: i={hop}; {signed}\n\tb={self._signature(256)}",
                f"ARC-Message-Signature: i={hop}; {signed}\n\tb={self._signature(256)}",
                f"ARC-Authentication-Results: i={hop}; {results}",
            ]
        lines += [
            f"Authentication-Results: {results}",
            f"DKIM-Signature: v=1; {signed}\n\tb={self._signature(256)}",
            f"X-Provider-Message-Info: {self._signature(1050)}",
            f"List-Unsubscribe: <https://{domain}/unsubscribe/{self._token(120)}>",
            f"From: {self._sentence(2)} <news@{domain}>",
            "To: pat@example.org",
            f"Subject: {self._sentence(7)}",
            f"Date: {date}",
            f"Message-ID: <{self._token(18)}@{domain}>",
            "MIME-Version: 1.0\n",
        ]
        return "\n".join(lines)

    def _page(self, domain: str, paragraphs: list[str]) -> str:
        colour = self._chance.randbytes(3).hex()
        rows = "".join(
            ROW.format(
                number=number,
                domain=domain,
                colour=colour,
                text=text,
                label=text.split()[0],
                image=self._token(12),
                tracker=self._token(90),
            )
            for number, text in enumerate(paragraphs)
        )
        style = "".join(RULE.format(number) for number in range(len(paragraphs)))
        head = f'<head><meta charset="utf-8"><style>\n{style}</style></head>'
        return f"<!DOCTYPE html>\n<html>{head}<body><table>\n{rows}</table></body></html>"

    def _attachment(self) -> bytes:
        content = self._chance.randbytes(self._chance.randrange(1_000_000, 3_000_000))
        return (
            b'Content-Type: application/pdf; name="document.pdf"\n'
            b"Content-Disposition: attachment\n"
            b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(content)
        )

    def _multipart(self, kind: str, *parts: bytes) -> bytes:
        boundary = self._token(18)
        line = f"\n--{boundary}".encode()
        header = f'Content-Type: multipart/{kind}; boundary="{boundary}"\n'.encode()
        return header + b"".join(line + b"\n" + part for part in parts) + line + b"--\n"

    def _sentence(self, length: int) -> str:
        words = self._chance.choices(self._words, cum_weights=self._zipf, k=length)
        return " ".join(words).capitalize()

    def _token(self, size: int) -> str:
        return base64.urlsafe_b64encode(self._chance.randbytes(size)).decode()

    def _signature(self, size: int) -> str:
        return "\n\t".join(base64.encodebytes(self._chance.randbytes(size)).decode().split())


def _words(chance: random.Random) -> list[str]:
    return ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 4))) for _ in range(10_000)]


def _text_part(kind: str, text: str) -> bytes:
    return (
        f"Content-Type: text/{kind}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    ).encode() + binascii.b2a_qp(f"{text}\n".encode())


if __name__ == "__main__":
    for _, raw in generate(int(sys.argv[1])):
        sys.stdout.buffer.write(b"From news@example.org Sun Jun 15 15:06:40 2025\n" + raw + b"\n")
