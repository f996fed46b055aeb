"""Lets passes start only as fast as the processor gets through them.

Hundreds of threads that all want the GIL spend their time waking each other, and the polls that
fall due meanwhile keep it so. Here they sleep in a queue instead.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PLACES = 4
GLANCE = 0.01  # seconds between looks at whether the process is busy


class Gate:
    def __init__(self, patience: float) -> None:
        """However long the passes take, one more starts every `patience` seconds."""
        self._patience = patience
        self._head, self._places = threading.Lock(), threading.Semaphore(PLACES)

    @contextmanager
    def passing(self) -> Iterator[None]:
        with self._head:
            has_place = self._wait()
        try:
            yield
        finally:
            if has_place:
                self._places.release()

    def _wait(self) -> bool:
        """Returns whether it got a place. It needs none while the others wait for servers."""
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline:
            used = time.process_time()
            if self._places.acquire(timeout=GLANCE):
                return True
            if time.process_time() - used < GLANCE / 4:
                break
        return False
