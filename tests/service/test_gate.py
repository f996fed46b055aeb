"""The queue for the processor. The clock of CPU time is played by the test."""

import threading
from contextlib import ExitStack
from itertools import count

import pytest

from mailsorter.daemon.gate import PLACES, Gate
from tests.waiting import wait_until


@pytest.fixture
def busy(monkeypatch):
    monkeypatch.setattr("time.process_time", count().__next__)


def fill(gate):
    passes = ExitStack()
    for _ in range(PLACES):
        passes.enter_context(gate.passing())
    return passes


def one_more(gate):
    started = threading.Event()

    def run():
        with gate.passing():
            started.set()

    threading.Thread(target=run, daemon=True).start()
    return started


def test_a_busy_daemon_starts_a_pass_when_another_ends(busy):
    with fill(gate := Gate(lease=3600)):
        started = one_more(gate)
        assert not started.wait(0.1)
    wait_until(started.is_set)


def test_passes_that_wait_for_their_servers_hold_nobody_up(monkeypatch):
    monkeypatch.setattr("time.process_time", lambda: 0)
    with fill(gate := Gate(lease=3600)):
        wait_until(one_more(gate).is_set)


def test_long_passes_do_not_keep_it_shut(busy):
    with fill(gate := Gate(lease=0.05)):
        wait_until(one_more(gate).is_set)
