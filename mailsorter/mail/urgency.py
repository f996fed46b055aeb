"""Mail that cannot wait: sign-in codes, resets, security alerts, invitations and bounces.

A false alarm only leaves a newsletter in the inbox, so every test here leans towards yes.
"""

import re

from mailsorter.mail.content import Content
from mailsorter.mail.headers import Headers
from mailsorter.mail.urgent_words import CODE_WORDS, PROMOTION, WORDINGS

OPENING = 500  # Such mail comes to the point within this many characters.
SHORT = 800  # In a longer text, a number may be about anything.

# Prices, dates, telephone numbers and order numbers have signs or more digits beside them.
_ALONE = r"(?<![0-9a-z#№$€£/=+.,_-])(?<!\d )(?:{})(?![0-9a-z/%_-]|[ .,:]\d)"
_SIX_DIGITS = re.compile(_ALONE.format(r"\d{3}[ -]?\d{3}"))
_ANY_CODE = re.compile(_ALONE.format(r"(?!20[2-4]\d\b)(?=[a-z-]*\d)[0-9a-z][0-9a-z-]{3,8}"))
_BOUNCER = re.compile(r"mailer-daemon|postmaster@")
_CALENDARS = {"text/calendar", "application/ics"}


def urgency_of(headers: Headers, content: Content) -> str | None:
    """What kind of urgent mail this is, in words for the owner. None if it can wait."""
    if _BOUNCER.match(headers.sender) or "multipart/report" in content.kinds:
        return "a bounce"
    if not _CALENDARS.isdisjoint(content.kinds):
        return "an invitation"
    subject = _plain(headers.subject)
    start = f"{subject} {_plain(content.text[:OPENING])}"
    for kind, phrases, subject_words in WORDINGS:
        if subject_words.search(subject) or phrases.search(start):
            return kind
    return "a code" if _holds_a_code(start, is_short=len(content.text) < SHORT) else None


def _holds_a_code(start: str, *, is_short: bool) -> bool:
    """Six digits in a short message are a code in any language."""
    if PROMOTION.search(start):
        return False
    if is_short and _SIX_DIGITS.search(start):
        return True
    nearby = (
        start[max(word.start() - 40, 0) : word.end() + 40] for word in CODE_WORDS.finditer(start)
    )
    return any(map(_ANY_CODE.search, nearby))


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
