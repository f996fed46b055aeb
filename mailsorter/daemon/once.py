"""`run --once`: every account's work, to its end. As in the daemon, each has a thread."""

import logging
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext

from mailsorter.config import Account
from mailsorter.daemon.gate import LOGIN_GAP
from mailsorter.daemon.runner import Runner, claim
from mailsorter.errors import MailsorterError
from mailsorter.sorting.backlog import Backlog
from mailsorter.sorting.report import Progress, log
from mailsorter.store import locks
from mailsorter.store.log import Action
from mailsorter.text import plural


def run_once(
    accounts: Sequence[Account],
    backlogs: Mapping[str, Backlog],
    progress: Progress,
    *,
    dry_run: bool,
) -> int:
    """Returns the exit code. `backlogs` has those that are to be cleared, by account."""
    codes, threads = [0], []

    def run(account: Account, begun: threading.Event) -> None:
        try:
            # A running daemon would never clear the backlog, so that takes turns with its passes.
            path, backlog = account.store_path, backlogs.get(account.name)
            is_guest = bool(backlog and not dry_run and locks.daemon_started(path))
            with (
                nullcontext(path) if is_guest else claim(account, dry_run=dry_run) as store,
                closing(Runner(account, store, backlog=backlog, claimed=not is_guest)) as runner,
            ):
                codes.append(_run_to_the_end(runner, progress, begun))
                if dry_run and not (backlog or runner.failure):  # A backlog has its own summary.
                    _sum_up(runner)
        except MailsorterError as error:  # The store belongs to another daemon, or cannot be had.
            log(account, str(error), logging.ERROR)
            codes.append(1)
        finally:
            begun.set()

    for account in accounts:
        begun = threading.Event()
        if account is accounts[-1]:  # Usually the only one. In this thread, Ctrl-C ends it tidily.
            run(account, begun)
        else:
            threads.append(threading.Thread(target=run, args=(account, begun), daemon=True))
            threads[-1].start()
            time.sleep(LOGIN_GAP)
            begun.wait()  # Others would only queue at the gate.
    for thread in threads:
        thread.join()
    return max(codes)


def _run_to_the_end(runner: Runner, progress: Progress, begun: threading.Event) -> int:
    try:
        with runner.connection():
            while runner.run_pass(progress, on_admission=begun.set).unfinished:
                pass
    except Exception as error:
        runner.failed(error)
        return error.exit_code if isinstance(error, MailsorterError) else 1
    return 1 if runner.failure else 0


def _sum_up(runner: Runner) -> None:
    moves = runner.done[Action.MOVING]
    judged = plural(moves + runner.done[Action.STAYED], "message")
    log(runner.account, f"judged {judged}, and would move {moves:,}")
