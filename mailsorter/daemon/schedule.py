"""Jobs that repeat at a steady pace, whatever happens to the clock that APScheduler goes by."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.executors.debug import DebugExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.schedulers.base import BaseScheduler
from apscheduler.triggers.base import BaseTrigger


def new_scheduler() -> BaseScheduler:
    # Every job is quick, so it can run in the scheduler's own thread, however late.
    return BackgroundScheduler(
        timezone=UTC,
        executors={"default": DebugExecutor()},
        job_defaults={"misfire_grace_time": None, "coalesce": True},
    )


class _Every(BaseTrigger):  # type: ignore[misc]
    """Skips the runs that were missed. IntervalTrigger would count through a whole year of them."""

    def __init__(self, interval: timedelta) -> None:
        self._interval = max(interval, timedelta.resolution)

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime:
        return now + self._interval - (now - (previous or now)) % self._interval


class Timer:
    def __init__(
        self, scheduler: BaseScheduler, task: Callable[[], None], *, every: float, first_in: float
    ) -> None:
        self._every, self._paused_until = every, time.monotonic() + first_in
        trigger = _Every(timedelta(seconds=every))
        self._job = scheduler.add_job(task, trigger, next_run_time=_in(first_in))

    def run_next_in(self, seconds: float) -> None:
        self._paused_until = time.monotonic() + seconds
        with suppress(JobLookupError):  # It has just been cancelled.
            self._job.modify(next_run_time=_in(seconds))

    def follow_clock(self) -> None:
        """Call this often. A clock that was set back leaves the next run too far off."""
        wait = (self._job.next_run_time - datetime.now(UTC)).total_seconds()
        pause = max(self._paused_until - time.monotonic(), 0)
        if wait > pause + self._every:
            self.run_next_in(pause or wait % self._every)  # The remainder keeps timers spread out.

    def cancel(self) -> None:
        self._job.remove()


def _in(seconds: float) -> datetime:
    return datetime.now(UTC) + timedelta(seconds=seconds)
