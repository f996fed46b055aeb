"""Waiting for another process. The deadline is generous: no test asserts on speed."""

import time
from contextlib import contextmanager

import pytest


def wait_until(condition, *, seconds=60, explain=lambda: ""):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s.\n{explain()}"
        time.sleep(0.03)
    return result


@contextmanager
def clock_ahead(seconds):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda now=time.time: now() + seconds)
        yield
