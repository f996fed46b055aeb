"""Say in the log why new mail in the inbox got no verdict."""

from collections.abc import Sequence

from mailsorter.mail.folders import INBOX
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS, Headers
from mailsorter.mail.kinds import Mail
from mailsorter.sorting.work import Work
from mailsorter.store.entries import Action, LogEntry
from mailsorter.store.lessons import Heading
from mailsorter.tracking.effects import Step


def entries_for(work: Work, steps: Sequence[Step]) -> list[LogEntry]:
    """The store has no senders or subjects for these, so their headers are read again."""
    by_uid = {step.message.copy.uid: step for step in steps if step.message.copy}
    entries = []
    if inbox := next((step.message.place for step in by_uid.values()), None):
        with work.tolerating_errors_in(inbox.path):
            work.session.use(inbox.name, inbox.status.uidvalidity)
            for fetched in work.session.headers(by_uid, SUMMARY_FIELDS, HEADER_LIMIT):
                step, headers = by_uid[fetched.uid], Headers(fetched.content or b"")
                mail = step.message.key, *Heading.of(Mail(headers))
                entries.append(
                    LogEntry(work.now, Action.STAYED, *mail, INBOX, str(step.left_alone))
                )
    return entries
