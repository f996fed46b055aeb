"""A summary, put in the inbox, of the mail that is worth a second look."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid

from mailsorter.errors import FolderError
from mailsorter.learning.envelope import Envelope
from mailsorter.mailbox import Role
from mailsorter.sorting.work import Reading, Work
from mailsorter.store.records import Placer
from mailsorter.text import plural, printable

HOUR = 7  # local time; a weekly digest comes on Monday
LISTED = 50
SPAM_LOOKED_AT = 1000


def send_digest_if_due(work: Work) -> None:
    facts, schedule = work.store.facts, work.account.digest
    if not schedule or work.session.read_only or facts.last_digest >= due(schedule, work.now):
        return
    digest = compose(*_worth_a_look(work), work.now)
    with work.store.transaction(durable=True):  # A crash may cost a digest, but never doubles it.
        facts.last_digest = work.now
        if digest:
            work.store.messages.expect_digest(Envelope(digest).fingerprint, work.now)
    if digest:
        try:
            work.session.append_to_inbox(digest)
        except FolderError as error:
            work.warnings.append(f"Cannot put the digest in the inbox: {error}")
        else:
            work.log("put a digest in the inbox")


def due(schedule: str, now: float) -> float:
    """When the latest digest fell due."""
    day = datetime.fromtimestamp(now) - timedelta(hours=HOUR)
    if schedule == "weekly":
        day -= timedelta(days=day.weekday())
    return day.replace(hour=HOUR, minute=0, second=0, microsecond=0).timestamp()


def compose(unknown: Sequence[Reading], doubtful: Sequence[Reading], now: float) -> bytes | None:
    if not (unknown or doubtful):
        return None
    lines = []
    for title, readings in [("Waiting for you", unknown), ("Junked, but looks good", doubtful)]:
        if readings and (place := readings[0].message.place):
            lines += [printable(f"{title}, in {place.path}:"), ""]
            for reading in readings[::-1][:LISTED]:
                sender, subject = reading.heading
                lines += [printable(f"  - {subject or '(no subject)'}"), printable(f"    {sender}")]
            lines += [f"  and {len(readings) - LISTED:,} more", ""] if readings[LISTED:] else [""]
    lines.append("To teach mailsorter, drag good mail to the inbox and spam to the spam folder.")

    digest = EmailMessage(SMTP)
    digest["From"] = "mailsorter <digest@mailsorter.invalid>"
    digest["Subject"] = (
        f"mailsorter digest: {plural(len(unknown) + len(doubtful), 'message')} to look at"
    )
    digest["Date"] = format_datetime(datetime.fromtimestamp(now).astimezone())
    digest["Message-ID"] = make_msgid(domain="mailsorter.invalid")
    digest["Auto-Submitted"] = "auto-generated"
    digest.set_content("\n".join(lines), cte="quoted-printable")
    return digest.as_bytes()


def _worth_a_look(work: Work) -> tuple[list[Reading], list[Reading]]:
    """What is in the unknown folder, and recent spam that the model takes for good mail."""
    folders, messages = work.store.folders, work.store.messages
    unknown = work.read(messages.newest_in(folders.present(Role.UNKNOWN), SPAM_LOOKED_AT))
    spam, rules = work.learner.spam, work.rules
    junked = work.read(
        [
            message
            for message in messages.newest_in(folders.present(Role.SPAM), SPAM_LOOKED_AT)
            if message.placed_by in (Placer.DELIVERY, Placer.HISTORY)
            and message.arrived >= work.store.facts.last_digest
        ]
    )
    doubtful = [
        reading
        for reading in junked
        if rules.is_trusted(reading.envelope)
        or (spam.waiting_for() is None and spam.score(reading.features) < 0)
    ]
    return unknown, doubtful
