"""Fetching as little of each message as shows its text."""

from collections.abc import Iterable, Iterator

from mailsorter.imap.replies import Fetched
from mailsorter.imap.session import Session
from mailsorter.mail.content import READ_LIMIT, READ_STEPS, needs_more, without_files


def fetch_bodies(session: Session, uids: Iterable[int]) -> Iterator[Fetched]:
    """From the open folder. Those that have gone, or cannot be read, are left out."""
    wanted = list(uids)
    for step in READ_STEPS:
        cut_short = []
        for fetched in session.bodies(wanted, step):
            start = fetched.content or b""
            if step <= len(start) < READ_LIMIT and needs_more(start):
                cut_short.append(fetched.uid)
            else:
                yield fetched._replace(content=without_files(start))
        if not (wanted := cut_short):
            return
