"""A summary, put in the inbox, of the mail that is worth a second look."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid

from mailsorter.errors import FolderError
from mailsorter.learning.odds import Odds
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.sorting.memory import DIGEST_SENDER
from mailsorter.sorting.work import Reading, Work
from mailsorter.store.records import Placer
from mailsorter.text import plural, printable

HOUR = 7  # local time; a weekly digest comes on Monday
LISTED = 50
LOOKED_AT = 1000


def send_digest_if_due(work: Work) -> None:
    facts, schedule = work.store.facts, work.account.digest
    if not schedule or work.session.read_only or _last_sent(work) >= due(schedule, work.now):
        return
    digest = compose(*_worth_a_look(work), work.now)
    with work.store.transaction(durable=True):  # A crash may cost a digest, but never doubles it.
        facts.last_digest = work.now
        if digest:
            work.store.messages.expect_digest(Headers(digest).fingerprint, work.now)
    if digest:
        try:
            work.session.append_to_inbox(digest)
        except FolderError as error:
            work.warnings.append(f"Cannot put the digest in the inbox: {error}")
        else:
            work.log("put a digest in the inbox")


def _last_sent(work: Work) -> float:
    """A small step back of the clock must not repeat a digest, nor a big one hold up the next."""
    last = work.store.facts.last_digest
    return last if last < work.now + 86400 else 0


def due(schedule: str, now: float) -> float:
    """When the latest digest fell due."""
    day = datetime.fromtimestamp(now) - timedelta(hours=HOUR)
    if schedule == "weekly":
        day -= timedelta(days=day.weekday())
    return day.replace(hour=HOUR, minute=0, second=0, microsecond=0).timestamp()


def compose(unknown: Sequence[Reading], doubtful: Sequence[Reading], now: float) -> bytes | None:
    if not (unknown or doubtful):
        return None
    lines = [
        *_section("Waiting for you", unknown),
        *_section("Junked, but looks good", doubtful),
        "To teach mailsorter, drag good mail to the inbox and spam to the spam folder.",
    ]

    digest = EmailMessage(SMTP)
    digest["Received"] = "by mailsorter"  # It keeps the size out of the fingerprint.
    digest["From"] = f"mailsorter <{DIGEST_SENDER}>"
    digest["Subject"] = (
        f"mailsorter digest: {plural(len(unknown) + len(doubtful), 'message')} to look at"
    )
    digest["Date"] = format_datetime(datetime.fromtimestamp(now).astimezone())
    digest["Message-ID"] = make_msgid(domain="mailsorter.invalid")
    digest["Auto-Submitted"] = "auto-generated"
    digest.set_content("\n".join(map(printable, lines)), cte="quoted-printable")
    return digest.as_bytes()


def _section(title: str, readings: Sequence[Reading]) -> list[str]:
    if not readings:
        return []
    folders = sorted({place.path for reading in readings if (place := reading.message.place)})
    lines = [f"{title}, in {' and '.join(folders)}:", ""]
    for reading in readings[::-1][:LISTED]:
        sender, subject = reading.heading
        lines += [f"  - {subject or '(no subject)'}", f"    from {sender or 'no sender'}"]
    if readings[LISTED:]:
        lines.append(f"  and {len(readings) - LISTED:,} more")
    return [*lines, ""]


def _worth_a_look(work: Work) -> tuple[list[Reading], list[Reading]]:
    """What is in the unknown folder, and newly junked mail that would be judged good now."""
    folders, messages = work.store.folders, work.store.messages
    spam, rules, since = work.learner.spam, work.rules, _last_sent(work)
    warmed_up = spam.waiting_for() is None

    def looks_good(reading: Reading) -> bool:
        # Until the model has warmed up, only a rule such as trust can speak for a message.
        odds = Odds(spam.score(reading.features) if warmed_up else math.inf)
        return rules.verdict_on(reading.headers, odds).outcome.is_wanted

    unknown = messages.newest_in(folders.present(Role.UNKNOWN), LOOKED_AT)
    junked = [
        message
        for message in messages.newest_in(folders.present(Role.SPAM), LOOKED_AT)
        if message.placed_by is not Placer.OWNER and message.arrived >= int(since)
    ]
    return work.read(unknown), list(filter(looks_good, work.read(junked)))
