"""Fetching headers and bodies from the open folder, past the messages that cannot be read."""

import random
import re
import time
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import batched, chain

from mailsorter.errors import ConnectionLost, FolderError, MailsorterError
from mailsorter.imap import replies
from mailsorter.imap.link import Link, Spot
from mailsorter.imap.replies import Fetched, uid_sets

BYTES_AT_ONCE = 16 << 20
HEADERS_AT_ONCE = 1000
COMPARED = 10  # messages, to find out whether the server leaves header fields out
# After this many commands of one reading have failed, or have wasted this many seconds, the
# messages that are left are put off.
MOST_FAILURES = 60
MOST_WASTED = 120


class Contents:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._omits_fields: bool | None = None  # None until a message has shown it

    def bodies(self, uids: Collection[int], limit: int) -> Iterator[Fetched]:
        return self._read("BODY", uids, f" BODY.PEEK[]<0.{limit}>", BYTES_AT_ONCE // limit)

    def headers(
        self, uids: Collection[int], fields: Sequence[str], limit: int
    ) -> Iterator[Fetched]:
        """All fields come if none is named, or if the server leaves some out, as Yahoo has."""

        def read(some: Collection[int], section: str) -> Iterator[Fetched]:
            items = f" INTERNALDATE RFC822.SIZE BODY.PEEK[{section}]<0.{limit}>"
            return self._read("HEADER", some, items, HEADERS_AT_ONCE)

        if self._omits_fields or not fields:
            yield from read(uids, "HEADER")
            return
        chosen = read(uids, f"HEADER.FIELDS ({' '.join(fields).upper()})")
        for batch in batched(chosen, HEADERS_AT_ONCE):
            if self._omits_fields is None:
                if any("received" in _names(one) for one in batch):
                    self._omits_fields = False  # Received is the first that would be left out.
                else:
                    given = {one.uid: _names(one) for one in batch[-COMPARED:]}
                    left_out = (_names(one) - given[one.uid] for one in read(given, "HEADER"))
                    self._omits_fields = not set(fields).isdisjoint(chain(*left_out)) or None
            yield from read([one.uid for one in batch], "HEADER") if self._omits_fields else batch

    def _read(
        self, request: str, uids: Collection[int], items: str, most: int
    ) -> Iterator[Fetched]:
        """One unreadable message fails a whole command, so it is singled out and passed over."""
        spot, faults = partial(Spot, *self._link.spot(request)[:-1]), self._link.faults
        fresh = sorted(uid for uid in uids if spot(uid) not in faults.known)
        due = [uid for uid in uids if spot(uid) in faults.known and not faults.is_paused(spot(uid))]
        random.shuffle(due)  # so that it is not always the same ones that are put off
        most = min(most, self._link.page)
        to_ask = deque[Sequence[int]]([*batched(fresh, most), *batched(due, most)])
        failures, wasted, hung_up = 0, 0.0, False
        while to_ask and failures < MOST_FAILURES and wasted < MOST_WASTED:
            wanted, began = to_ask.popleft(), time.monotonic()
            found, error = self._fetch_what_it_can(wanted, items)
            took = time.monotonic() - began
            for one in found:
                faults.clear(spot(one.uid))
                yield one
            if error:
                hung_up, received = isinstance(error, ConnectionLost), {one.uid for one in found}
                failed = [uid for uid in wanted if uid not in received]
                # The first failure may be chance, so even a lone message has a second try.
                if failed and len(wanted) == 1 and (failures or spot(wanted[0]) in faults.known):
                    faults.note(spot(wanted[0]), hung_up=hung_up)
                else:
                    to_ask += _narrowed(failed)
                failures, wasted = failures + 1, wasted + took
        for uid in chain(*to_ask):
            faults.note(spot(uid), hung_up=hung_up)

    def _fetch_what_it_can(
        self, uids: Collection[int], items: str
    ) -> tuple[list[Fetched], MailsorterError | None]:
        found: list[Fetched] = []
        error: MailsorterError | None = None
        try:
            for uid_set in uid_sets(uids, len(uids)):
                found += self._link.fetch(uid_set, items)
        except (FolderError, ConnectionLost) as failure:
            error, received = failure, self._link.client.take_untagged().get("FETCH", [])
            found += replies.read_fetches(replies.split_replies(received))
            if isinstance(failure, ConnectionLost):  # That is Dovecot's answer to a damaged file.
                self._link.reconnect(failure)
        wanted = set(uids)
        return [one for one in found if one.content is not None and one.uid in wanted], error


def _narrowed(failed: list[int]) -> list[list[int]]:
    """What to ask for next. The first is the likeliest to be at fault, and the last is newest."""
    middle, half = failed[1:-1], (len(failed) - 1) // 2
    return [some for some in (failed[:1], failed[1:][-1:], middle[half:], middle[:half]) if some]


def _names(headers: Fetched) -> set[str]:
    return set(re.findall(r"(?m)^([\w-]+):", (headers.content or b"").decode("latin-1").lower()))
