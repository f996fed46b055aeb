"""A summary, put in the inbox, of mail that is worth a second look or was put away."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid

from mailsorter.config import Account
from mailsorter.errors import FolderError
from mailsorter.learning.odds import Odds
from mailsorter.mail.folders import Flag, Role
from mailsorter.mail.headers import Headers
from mailsorter.policy.rules import decide
from mailsorter.sorting.digest_text import Contents, FoldersInUse, Item, subject_of, text_of
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.memory import DIGEST_SENDER, StoredMemory
from mailsorter.sorting.reader import Downloaded, Reader
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.store.log import Action
from mailsorter.tracking.records import Message, Placer

HOUR = 7  # local time; a weekly digest comes on Monday
LOOKED_AT = 1000
FIRST_COVERS = 7 * 86400  # The first digest lists what was put away in this time.


@dataclass
class Digester:
    account: Account
    reader: Reader
    append_to_inbox: Callable[[bytes], None]
    store: Store
    report: Report

    def send_if_due(self) -> None:
        facts, schedule = self.store.facts, self.account.digest
        if (
            not schedule
            or self.report.dry_run
            or self._last_sent() >= due(schedule, self.report.now)
        ):
            return
        introduction = None if facts.introduced else self._folders_in_use()
        contents = Contents(*self._worth_a_look(), self._put_away(), introduction)
        digest = compose(contents, self.report.now)
        with self.store.transaction(
            durable=True
        ):  # A crash may cost a digest, but never doubles it.
            facts.last_digest, facts.introduced = self.report.now, True
            if digest:
                self.store.messages.expect_digest(Headers(digest).fingerprint, self.report.now)
        if digest:
            try:
                self.append_to_inbox(digest)
            except FolderError as error:
                self.report.warnings.append(f"Cannot put the digest in the inbox: {error}")
            else:
                self.report.log("put a digest in the inbox")

    def _folders_in_use(self) -> FoldersInUse:
        def paths(role: Role) -> list[str]:
            return [folder.path for folder in self.store.folders.present(role)]

        return FoldersInUse(*map(paths, (Role.SPAM, Role.UNKNOWN, Role.BULK, Role.FILED)))

    def _last_sent(self) -> float:
        """A clock that is set back must neither repeat a digest nor hold up the next."""
        last = self.store.facts.last_digest
        return last if last < self.report.now + 86400 else 0

    def _worth_a_look(self) -> tuple[list[Item], list[Item]]:
        """What is in the unknown folder, and newly junked mail that looks good by itself."""
        folders, messages = self.store.folders, self.store.messages
        spam, memory, since = (
            Learner(self.account, self.store).spam,
            StoredMemory(self.account, self.store),
            self._last_sent(),
        )
        warmed_up = spam.waiting_for() is None

        def looks_good(reading: Downloaded) -> bool:
            # Until the model has warmed up, only a rule such as trust can speak for a message.
            odds = Odds(spam.score(reading.features) if warmed_up else math.inf)
            case = memory.case(reading.mail, odds)
            if case.record.is_junked:  # A drag may have reached further than the owner meant.
                case = case._replace(record=case.record._replace(settled=None))
            return decide(case).outcome.is_wanted

        def unread_in(role: Role) -> list[Message]:
            return list(filter(_is_unread, messages.newest_in(folders.present(role), LOOKED_AT)))

        unknown = unread_in(Role.UNKNOWN)
        junked = [
            message
            for message in unread_in(Role.SPAM)
            if message.placed_by is not Placer.OWNER and message.arrived >= int(since)
        ]
        return _entries(self.reader.read(unknown)), _entries(
            filter(looks_good, self.reader.read(junked))
        )

    def _put_away(self) -> list[Item]:
        """Good mail that was moved since the last digest, and that the owner has left so."""
        since = self._last_sent() or self.report.now - FIRST_COVERS
        moves = {
            entry.key: entry
            for entry in self.store.log.newest_first(since)
            if entry.action is Action.MOVED and entry.time > since
        }
        messages = sorted(self.store.messages.with_keys(moves), key=lambda message: -message.id)
        return [
            Item(place.path, moves[message.key].sender, moves[message.key].subject)
            for message in messages
            if message.placed_by is Placer.SORTER and _is_unread(message)
            if (place := message.place) and place.role not in (Role.SPAM, Role.UNKNOWN, Role.INBOX)
        ]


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


def _is_unread(message: Message) -> bool:
    return bool(message.copy and Flag.SEEN not in message.copy.flags)


def _entries(readings: Iterable[Downloaded]) -> list[Item]:
    return [
        Item(place.path, *reading.heading)
        for reading in readings
        if (place := reading.message.place)
    ][::-1]
