"""Mail files that are named on the command line: read in shares, and spread over the processors."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, cycle, islice
from pathlib import Path
lazy import multiprocessing
lazy from multiprocessing.connection import Connection

import click

from mailsorter.errors import MailsorterError
from mailsorter.learning.features import BATCH
from mailsorter.mail.content import READ_LIMIT
from mailsorter.mail.files import StoredMessage, read_unabridged

SHARE_SIZE = 4 << 20  # bytes, at which a share ends early
# Workers add a tenth to the CPU time, so a job of a second or two is done without them.
BIG_FILES = 64 << 20  # bytes
MANY_SHARES = 64  # from folders and pipes, whose size is not known beforehand
MOST_WORKERS = 4

Share = list[StoredMessage]
Work = Callable[[Iterable[Share]], Iterator[str]]  # It yields once for each share.

paths_argument = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, allow_dash=True, path_type=Path),
)


def read_shares(paths: Sequence[Path]) -> Iterator[Share]:
    # Until it has seen a large block freed, glibc hands each share's arrays back to the kernel.
    # Faulting them in again takes a tenth of the time.
    bytes(16 << 20)
    share, size = [], 0
    for path in paths:
        for message in read_unabridged(path, READ_LIMIT):
            share.append(message)
            size += len(message.raw)
            if len(share) == BATCH or size >= SHARE_SIZE:
                yield share
                share, size = [], 0
    if share:
        yield share


def spread(work: Work, paths: Sequence[Path]) -> Generator[str]:
    """What `work` yields for the shares of these files, in their order.

    The first is done here, so that any workers inherit the models which it has loaded.
    `work` must open the store by itself, since an open one does not survive a fork.
    """
    shares, count = read_shares(paths), min(os.process_cpu_count() or 1, MOST_WORKERS)
    if count > 1 and sys.platform == "linux":  # The libraries of macOS do not survive one either.
        is_big = sum(path.stat().st_size for path in paths if path.is_file()) > BIG_FILES
        yield from work(islice(shares, 1 if is_big else MANY_SHARES))
        if following := next(shares, None):
            yield from _by_workers(work, chain([following], shares), count)
    else:
        yield from work(shares)


def _by_workers(work: Work, shares: Iterator[Share], count: int) -> Iterator[str]:
    """They take turns, and each holds one share. So the results come back in order."""
    with ExitStack() as ending:
        pipes: list[Connection] = []
        for _ in range(count):
            ours, theirs = multiprocessing.Pipe()
            pipes.append(ours)
            worker = multiprocessing.get_context("fork").Process(
                target=_serve, args=(work, theirs, pipes)
            )
            with theirs:
                worker.start()
            ending.callback(worker.join)
            ending.enter_context(ours)
        busy: deque[Connection] = deque()
        try:
            for pipe, share in zip(cycle(pipes), shares):
                results = [_result(busy.popleft())] if pipe in busy else []
                pipe.send(share)
                busy.append(pipe)
                yield from results
            yield from map(_result, busy)
        except EOFError, ConnectionError:
            raise MailsorterError("A worker process has died. Memory may have run out.") from None


def _result(pipe: Connection) -> str:
    result: str | Exception = pipe.recv()
    if isinstance(result, Exception):
        raise result
    return result


def _serve(work: Work, pipe: Connection, parents: list[Connection]) -> None:
    """A worker ends when its pipe closes, however the parent went."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for end in parents:
        end.close()
    with suppress(EOFError, ConnectionError):
        try:
            for result in work(iter(pipe.recv, None)):
                pipe.send(result)
        except (MailsorterError, OSError) as error:
            pipe.send(error)
