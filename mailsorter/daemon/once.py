"""`run --once`: every account's work, to its end."""

import logging
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from mailsorter.config import Account
from mailsorter.daemon.runner import Runner, claim
from mailsorter.errors import MailsorterError
from mailsorter.sorting.work import Progress, log
from mailsorter.store.records import Action
from mailsorter.text import plural

AT_ONCE = 8


def run_once(
    accounts: Sequence[Account], progress: Progress, *, dry_run: bool, backlog: bool
) -> int:
    """Returns the exit code."""
    codes: list[int] = []
    queue: SimpleQueue[Account] = SimpleQueue()
    for account in accounts:
        queue.put(account)

    def take_turns() -> None:
        with suppress(Empty):
            while True:
                codes.append(_run(queue.get_nowait(), progress, dry_run, backlog))

    # Unlike a pool's threads, these do not outlive Ctrl-C.
    others = [threading.Thread(target=take_turns, daemon=True) for _ in accounts[1:AT_ONCE]]
    for thread in others:
        thread.start()
    take_turns()
    for thread in others:
        thread.join()
    return max(codes)


def _run(account: Account, progress: Progress, dry_run: bool, backlog: bool) -> int:
    try:
        with (
            claim(account, dry_run=dry_run) as store,
            closing(Runner(account, store, backlog=backlog)) as runner,
        ):
            try:
                with runner.connect() as session:
                    while runner.run_pass(session, progress).unfinished:
                        pass
            except Exception as error:
                runner.failed(error)
                return error.exit_code if isinstance(error, MailsorterError) else 1
            if dry_run:
                moves = runner.done[Action.MOVING]
                judged = plural(moves + runner.done[Action.KEPT], "message")
                log(account, f"judged {judged}, and would move {moves:,}")
            return 1 if runner.failure else 0
    except MailsorterError as error:  # The store belongs to another daemon, or cannot be had.
        log(account, str(error), logging.ERROR)
        return 1
