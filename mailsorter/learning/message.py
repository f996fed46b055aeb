"""From MIME to what a reader sees: headers, text and links."""

from dataclasses import dataclass

from fast_mail_parser import ParseError, parse_email
from selectolax.lexbor import LexborHTMLParser

READ_LIMIT = 128 * 1024


@dataclass(frozen=True, slots=True)
class Message:
    headers: dict[str, str]
    text: str
    links: str


def read(raw: bytes) -> Message:
    raw = raw[:READ_LIMIT].replace(b"\r\n", b"\n")
    try:
        mail = parse_email(raw, mode="lazy")
    except ParseError:
        return Message({}, raw.decode(errors="replace"), "")
    texts, links = list(mail.text_plain), []
    for html in mail.text_html:
        page = LexborHTMLParser(html[:30000])
        page.strip_tags(["style", "script"])
        texts.append(page.text(separator=" "))
        links += [node.attributes["href"] or "" for node in page.css("a[href]")]
    headers = {name.lower(): " ".join(values) for name, values in mail.headers.items()}
    return Message(headers, " ".join(" ".join(texts).split()), " ".join(links))
