"""A summary, put in the inbox, of mail that is worth a second look or was put away."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid

from mailsorter.errors import FolderError
from mailsorter.learning.odds import Odds
from mailsorter.mail.folders import Role
from mailsorter.mail.headers import Headers
from mailsorter.policy.rules import decide
from mailsorter.sorting.digest_text import Contents, Item, subject_of, text_of
from mailsorter.sorting.memory import DIGEST_SENDER
from mailsorter.sorting.work import Downloaded, Work
from mailsorter.store.entries import Action
from mailsorter.tracking.records import Placer

HOUR = 7  # local time; a weekly digest comes on Monday
LOOKED_AT = 1000
FIRST_COVERS = 7 * 86400  # The first digest lists what was put away in this time.


def send_digest_if_due(work: Work) -> None:
    facts, schedule = work.store.facts, work.account.digest
    if not schedule or work.session.read_only or _last_sent(work) >= due(schedule, work.now):
        return
    digest = compose(Contents(*_worth_a_look(work), _put_away(work)), work.now)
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


def compose(contents: Contents, now: float) -> bytes | None:
    if not any(contents):
        return None
    digest = EmailMessage(SMTP)
    digest["Received"] = "by mailsorter"  # It keeps the size out of the fingerprint.
    digest["From"] = f"mailsorter <{DIGEST_SENDER}>"
    digest["Subject"] = subject_of(contents)
    digest["Date"] = format_datetime(datetime.fromtimestamp(now).astimezone())
    digest["Message-ID"] = make_msgid(domain="mailsorter.invalid")
    digest["Auto-Submitted"] = "auto-generated"
    digest.set_content(text_of(contents), cte="quoted-printable")
    return digest.as_bytes()


def _worth_a_look(work: Work) -> tuple[list[Item], list[Item]]:
    """What is in the unknown folder, and newly junked mail that looks good by itself."""
    folders, messages = work.store.folders, work.store.messages
    spam, memory, since = work.learner.spam, work.memory, _last_sent(work)
    warmed_up = spam.waiting_for() is None

    def looks_good(reading: Downloaded) -> bool:
        # Until the model has warmed up, only a rule such as trust can speak for a message.
        odds = Odds(spam.score(reading.features) if warmed_up else math.inf)
        case = memory.case(reading.mail, odds)
        if case.record.is_junked:  # A drag may have reached further than the owner meant.
            case = case._replace(record=case.record._replace(settled=None))
        return decide(case).outcome.is_wanted

    unknown = messages.newest_in(folders.present(Role.UNKNOWN), LOOKED_AT)
    junked = [
        message
        for message in messages.newest_in(folders.present(Role.SPAM), LOOKED_AT)
        if message.placed_by is not Placer.OWNER and message.arrived >= int(since)
    ]
    return _entries(work.read(unknown)), _entries(filter(looks_good, work.read(junked)))


def _entries(readings: Iterable[Downloaded]) -> list[Item]:
    return [
        Item(place.path, *reading.heading)
        for reading in readings
        if (place := reading.message.place)
    ][::-1]


def _put_away(work: Work) -> list[Item]:
    """Good and bulk mail that was moved since the last digest, and that the owner has left so."""
    since = _last_sent(work) or work.now - FIRST_COVERS
    moves = {
        entry.key: entry
        for entry in work.store.log.newest_first(since)
        if entry.action is Action.MOVED and entry.time > since
    }
    messages = sorted(work.store.messages.with_keys(moves), key=lambda message: -message.id)
    return [
        Item(place.path, moves[message.key].sender, moves[message.key].subject)
        for message in messages
        if message.placed_by is Placer.SORTER and message.copy
        if (place := message.place) and place.role not in (Role.SPAM, Role.UNKNOWN, Role.INBOX)
    ]
