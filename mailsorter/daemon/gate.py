"""Lets passes start only as fast as the processor gets through them.

Hundreds of threads that all want the GIL spend their time waking each other, and the polls that
fall due meanwhile keep it so. Here they sleep in a queue instead.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LOGIN_GAP = 0.05  # seconds between accounts as they start, so that they do not storm their server
PLACES = 4
GLANCE = 0.005  # seconds between looks at whether the process is busy
BUSY = 0.7  # of a core


class Gate:
    def __init__(self, lease: float) -> None:
        """A pass holds its place for `lease` seconds at most."""
        self._lease = lease
        self._head, self._one_ended = threading.Lock(), threading.Event()
        self._deadlines: list[float] = []

    @contextmanager
    def passing(self) -> Iterator[None]:
        with self._head:
            self._wait()
            self._deadlines.append(deadline := time.monotonic() + self._lease)
        try:
            yield
        finally:
            self._deadlines.remove(deadline)
            self._one_ended.set()

    def _wait(self) -> None:
        while sum(deadline > time.monotonic() for deadline in self._deadlines[-PLACES:]) == PLACES:
            used = time.process_time()
            if not self._one_ended.wait(GLANCE) and time.process_time() - used < GLANCE * BUSY:
                return  # The others are only waiting for their servers.
            self._one_ended.clear()
