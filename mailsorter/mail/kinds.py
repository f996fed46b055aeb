"""What kind of mail a message is. Its form tells, whatever it says and in whatever language."""

import re
import zlib
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, Self

from mailsorter.mail.content import Content
from mailsorter.mail.headers import SENDER_FIELDS, Headers
from mailsorter.mail.sender import Sender, sender_of

LONG = 600  # characters of text. A notice comes to its point within as many.
SHORT = 800  # In a longer text, a number may be about anything.
MANY_LINKS = 8  # So many links and pictures make a mailing as long as text does.
FEW_LINKS = 3  # A letter's signature and a list's footer come to fewer.
EXCERPT_FIELD = 1000  # bytes

Words = frozenset[int]  # hashes, which are odd for the words in lower case


class Kind(StrEnum):
    LETTER = "letter"  # a person wrote it
    POST = "post"  # to a discussion list
    MAILING = "mailing"  # long, and with a way to unsubscribe
    NOTICE = "notice"  # anything else from a machine


class Form(NamedTuple):
    """What is remembered of a message, to tell whether another is more of the same."""

    kind: Kind | None = None  # None if only its headers have been read
    unsubscribe: bool = False  # whether it has a List-Unsubscribe header
    subject: Words = frozenset()
    opening: Words = frozenset()  # only of a notice

    @property
    def words(self) -> Words:
        return self.subject | self.opening


class Mail:
    """A message as the rules see it. Nothing is worked out until one of them asks."""

    def __init__(self, headers: Headers, content: Content | None = None) -> None:
        self.headers, self._content = headers, content

    @classmethod
    def remembered(cls, excerpt: bytes, form: Form) -> Self:
        """Another like one whose text is no longer at hand."""
        mail = cls(Headers(excerpt))
        if form.kind:
            mail.kind, mail.form = form.kind, form
        elif mail.kind is Kind.NOTICE and mail.sender.unsubscribe:
            mail.kind = Kind.MAILING
        return mail

    @cached_property
    def key(self) -> bytes:
        """What the store knows it by. Whoever has read only a part of it must set this."""
        return self.headers.fingerprint

    @cached_property
    def sender(self) -> Sender:
        return sender_of(self.headers)

    @cached_property
    def kind(self) -> Kind:
        sender = self.sender
        if sender.posts_to:
            return Kind.POST
        if sender.is_post:  # Some newsletters take comments, as a code host's notices do.
            return Kind.MAILING if self._has_many_links and self._may_be_a_mailing else Kind.POST
        says_so = self._says_that_a_machine_sent_it
        if not says_so and self._was_written_by_hand:
            return Kind.LETTER
        if says_so or self._looks_made_by_a_machine:
            return Kind.MAILING if self._may_be_a_mailing else Kind.NOTICE
        is_designed = len(self._links) >= (MANY_LINKS if sender.relayed else FEW_LINKS)
        return Kind.MAILING if is_designed and self._may_be_a_mailing else Kind.LETTER

    @cached_property
    def form(self) -> Form:
        unsubscribe = bool(self.sender.unsubscribe)
        if self._content is None:
            return Form(None, unsubscribe, _words(self.headers.subject))
        if self.kind is not Kind.NOTICE:
            return Form(self.kind, unsubscribe)
        return Form(self.kind, unsubscribe, _words(self.headers.subject), _words(self._text[:LONG]))

    @property
    def excerpt(self) -> bytes:
        """Enough of the headers to work its sender out again."""
        return self.headers.excerpt(SENDER_FIELDS, EXCERPT_FIELD)

    @cached_property
    def has_code(self) -> bool:
        """People read a code on the lock screen, so that it lies unread means nothing."""
        start = f"{self.headers.subject}\n{self._text[:SHORT]}"
        if len(self._text) > SHORT:
            return any(code[1].isdigit() for code in _NAMED_CODE.finditer(start))
        return bool(_CODE.search(start) or _NAMED_CODE.search(start))

    @cached_property
    def cannot_wait(self) -> str | None:
        """What it is, in the owner's words, if it is never to be put off."""
        if self.headers.is_bounce:
            return "it is a bounce"
        if self._content and not _CALENDARS.isdisjoint(self._content.kinds):
            return "it holds an invitation"
        return "it holds a code" if self.has_code else None

    @property
    def _says_that_a_machine_sent_it(self) -> bool:
        """An out-of-office reply is automatic too, but it is word from a person."""
        is_generated = self.headers.text("auto-submitted").lower().startswith("auto-gen")
        return is_generated or bool(_NO_REPLY.search(self._local_part))

    @property
    def _was_written_by_hand(self) -> bool:
        headers = self.headers
        is_answer = "in-reply-to" in headers or ("references" in headers and not self._is_listed)
        return is_answer or bool(
            _MAIL_CLIENT.search(f"{headers.text('x-mailer')} {headers.message_id}")
            or (("user-agent" in headers or "thread-index" in headers) and not self._is_designed)
        )

    @property
    def _looks_made_by_a_machine(self) -> bool:
        only_html = self._content is not None and self._content.kinds == ["text/html"]
        return self._is_listed or only_html or bool(_ROLE.search(self._local_part))

    @property
    def _is_listed(self) -> bool:
        """An alias or a group adds such headers to all its mail, so there they say nothing."""
        headers = self.headers
        is_bulk = headers.text("precedence").lower() == "bulk"
        return not self.sender.relayed and (is_bulk or any(map(headers.__contains__, _LISTED)))

    @property
    def _is_designed(self) -> bool:
        return self._is_listed and self._has_many_links

    @property
    def _may_be_a_mailing(self) -> bool:
        """An invoice or a parcel's notice can be long too, but it quotes a reference number."""
        is_long = len(self._text) > LONG or self._has_many_links
        if not is_long or _REFERENCE.search(self.headers.subject):
            return False
        if self.sender.unsubscribe and not self.sender.relayed:
            return True
        text = self._content.text if self._content else ""
        return bool(_OPT_OUT.search(" ".join([text, *self._links]).lower()))

    @property
    def _has_many_links(self) -> bool:
        return len(self._links) >= MANY_LINKS

    @property
    def _local_part(self) -> str:
        """A forwarder's own address takes no replies, whoever wrote."""
        return (self.sender.author or self.sender.address).rpartition("@")[0]

    @cached_property
    def _links(self) -> set[str]:
        return set(self._content.page_links) if self._content else set()

    @cached_property
    def _text(self) -> str:
        return _LINK.sub("", self._content.text) if self._content else ""


def likeness(one: Words, other: Words) -> float:
    """The share of their words that they have in common."""
    return len(one & other) / max(len(one | other), 1)


def without_names(words: Words) -> Words:
    return frozenset(word for word in words if word & 1)


def _words(text: str) -> Words:
    """Without numbers and addresses, which change from one notice to the next."""
    pieces = _UNSPACED.split(_VALUE.sub(" ", text))
    words = _WORD.findall(" ".join(pieces[::2]))
    words += (run[n : n + 2] for run in pieces[1::2] for n in range(max(len(run) - 1, 1)))
    return frozenset(
        zlib.crc32(word.casefold().encode(errors="replace")) & ~1 | word.islower() for word in words
    )


_LISTED = ("list-unsubscribe", "list-id", "feedback-id")
_CALENDARS = {"text/calendar", "application/ics"}

_LINK = re.compile(r"https?://[!-~]++")
_VALUE = re.compile(r"(?<![a-z\d._+-])(?:[a-z\d._+-]++@[a-z\d.-]++|[a-z]*+\d[a-z\d]*+)", re.I)
_WORD = re.compile(r"[^\W\d_]+")
_UNSPACED = re.compile(r"([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+)")  # Thai, Japanese, Chinese
_REFERENCE = re.compile(r"\d{5}")

# Prices, dates, telephone numbers and order numbers have signs or more digits beside them.
_ALONE = r"(?<![a-z\d#№$€£/=+.,_-])(?<!\d )({})(?![a-z\d/%_-]|[ .,:]\d)"
_CODE = re.compile(
    _ALONE.format(r"\d{6,8}|\d{3}[ -]\d{3}|\d{4} \d{4}|^(?!20\d\d)\d{4,5}$"), re.I | re.M
)
# A shorter code, or one with letters, is told from other numbers only by being called one.
_NAMED_CODE = re.compile(
    r"(?:c[oó]d(?:e|igo|ice)|\bk[oó]+d|\bpin\b|\botp\b|код|[码碼]|コード|코드).{0,40}?"
    + _ALONE.format(r"(?!20\d\d\b)(?=[a-z-]{0,8}\d)[a-z\d][a-z\d-]{3,8}"),
    re.I | re.S,
)

# Form shows none of these four things, so they go by names and words.
_NO_REPLY = re.compile(r"no[-_.]?(t[-_.]?)?reply|ne[-_.]?pas[-_.]?repondre|na?o[-_.]?respond")
_ROLE = re.compile(
    r"newsletter|notif|(?<![a-z])(news|info|mailer|alert|update|offer|order|receipt|invoice"
    r"|billing|ticket|account|report|build|system|bot|cron)s?(?![a-z])"
)
_MAIL_CLIENT = re.compile(r"outlook|apple mail|iphone|git-send-email|@mail\.gmail\.com", re.I)
_OPT_OUT = re.compile(
    r"unsub|opt[- ]?out|abmelden|abbestellen|désinscri|désabonn|dar[st]e de baja|descadastr"
    r"|cancelar (la |a |sua |tu )?(suscrip|inscri|subscri)|disiscri|annulla l.iscrizione|afmeld"
    r"|uitschrijven|wypisz|avregistrera|avsluta prenum|odhlásit|leiratkoz|abonelikten|отписа"
    r"|відписа|退订|取消订阅|取消訂閱|配信停止|配信解除|수신 ?거부|إلغاء الاشتراك"
)
