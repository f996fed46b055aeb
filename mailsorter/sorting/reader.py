"""Read messages from the server. A step that is given only this can change nothing there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple

from mailsorter.imap.replies import Fetched
from mailsorter.imap.session import Session
from mailsorter.learning.examining import examine_read
from mailsorter.learning.features import Features
from mailsorter.learning.lesson import Lesson
from mailsorter.mail.content import READ_STEPS, Content, read_if_enough
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS, Headers
from mailsorter.mail.kinds import Mail
from mailsorter.sorting.learner import Taught
from mailsorter.sorting.report import Report
from mailsorter.store.lessons import Heading
from mailsorter.store.log import Action, LogEntry
from mailsorter.text import plural
from mailsorter.tracking.records import Folder, Label, Message

Summary = tuple[Fetched, Headers]


class Downloaded(NamedTuple):
    message: Message
    mail: Mail
    features: Features

    @property
    def heading(self) -> Heading:
        return Heading.of(self.mail)

    def taught_as(self, label: Label, date: float) -> Taught:
        return Lesson(self.message.key, *label, date, self.features), self.heading

    def entry(self, now: float, action: Action, folder: str, reason: str) -> LogEntry:
        return LogEntry(now, action, self.message.key, *self.heading, folder, reason)


@dataclass
class Reader:
    """Messages that have gone, or cannot be read, are left out of each answer."""

    _session: Session
    _report: Report
    _on_reading: Callable[[Sequence[Downloaded]], None] = lambda readings: None

    def read(self, messages: Sequence[Message], task: str = "") -> list[Downloaded]:
        readings: list[Downloaded] = []
        for batch in batched(self.download(messages), 128):
            examined = examine_read([(raw, 0, content) for _, raw, content in batch])
            for (message, _, _), (mail, features) in zip(batch, examined, strict=True):
                mail.key = message.key
                readings.append(Downloaded(message, mail, features))
            self._report.progress(task, len(readings), len(messages))
        self._on_reading(readings)
        return sorted(readings, key=lambda reading: reading.message.id)

    def download(self, messages: Iterable[Message]) -> Iterator[tuple[Message, bytes, Content]]:
        for folder, wanted in _by_folder(messages).items():
            with self._report.tolerating_errors_in(folder.path):
                self._session.use(folder.name, folder.status.uidvalidity)
                for uid, raw, content in self._bodies(wanted):
                    if uid in wanted:
                        yield wanted.pop(uid), raw, content
                self.warn_if_stuck(folder, wanted)

    def read_headers(
        self, messages: Iterable[Message], *, whole: bool = False
    ) -> Iterator[tuple[Message, Mail]]:
        for folder, wanted in _by_folder(messages).items():
            with self._report.tolerating_errors_in(folder.path):
                for fetched, headers in self.summaries(folder, list(wanted), whole=whole):
                    if message := wanted.pop(fetched.uid, None):
                        yield message, Mail(headers)
                    self._report.progress("", 0, 0)
                self.warn_if_stuck(folder, wanted)

    def summaries(
        self, folder: Folder, uids: Collection[int], *, whole: bool = False
    ) -> Iterator[Summary]:
        """The headers that say which message each UID is and who sent it, or the `whole` block."""
        self._session.use(folder.name, folder.status.uidvalidity)
        for fetched in self._session.headers(uids, () if whole else SUMMARY_FIELDS, HEADER_LIMIT):
            yield fetched, fetched.headers()

    def warn_if_stuck(self, folder: Folder, unread: Collection[int]) -> None:
        """Of those in the open folder that could not be read although they are still there."""
        if unread and (stuck := self._session.flags(unread)):
            what = f"{plural(len(stuck), 'message')} in {folder.path} (UID {min(stuck)})"
            warning = f"The server cannot read {what}, so it is left where it is."
            self._report.warnings.append(warning)

    def _bodies(self, uids: Iterable[int]) -> Iterator[tuple[int, bytes, Content]]:
        """As little of each as shows its text."""
        wanted = list(uids)
        for step in READ_STEPS:
            cut_short = []
            for fetched in self._session.bodies(wanted, step):
                if enough := read_if_enough(fetched.content or b"", step):
                    yield fetched.uid, *enough
                else:
                    cut_short.append(fetched.uid)
            if not (wanted := cut_short):
                return


def _by_folder(messages: Iterable[Message]) -> dict[Folder, dict[int, Message]]:
    by_folder: dict[Folder, dict[int, Message]] = defaultdict(dict)
    for message in messages:
        if copy := message.copy:
            by_folder[copy.folder][copy.uid] = message
    return by_folder
