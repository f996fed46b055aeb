"""The clock is set back, or was once far ahead."""

import json
import os
import time

from mailsorter.sorting.digest import due
from tests.service.test_digest import digests
from tests.sorter import OUT_OF_REACH
from tests.waiting import clock_ahead

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400

# The daemon's clock is wrong by as many seconds as a link names.
WRONG_CLOCK = """
import datetime, os, time
time.time = lambda now=time.time: now() + int(os.readlink({!r}))
class Wrong(datetime.datetime):
    @classmethod
    def now(cls, tz=None):
        return cls.fromtimestamp(time.time(), tz)
datetime.datetime = Wrong
"""


def test_polls_go_on_through_every_step(sorter, proxy, tmp_path):
    def set_clock(offset):
        (tmp_path / "next").symlink_to(str(offset))
        (tmp_path / "next").replace(tmp_path / "offset")

    set_clock(0)
    sorter.configure(idle=False, poll_interval="0.2s")
    with sorter.daemon(prelude=WRONG_CLOCK.format(str(tmp_path / "offset"))) as daemon:
        for offset in 0, -HOUR, YEAR, 0:
            set_clock(offset)
            enough = proxy.connections + 3
            daemon.wait_until(lambda enough=enough: proxy.connections >= enough)


def test_digests_go_on_after_a_year_ahead_and_are_not_repeated_after_an_hour(owner, trained, make):
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    trained.puts_in("Unsure", make("pills"))
    trained.configure(digest="daily")
    seven = due("daily", time.time() + DAY) - time.time() + 60
    counts = []
    for offset in YEAR, seven, seven - HOUR, seven, seven + DAY + HOUR:
        with clock_ahead(offset):
            trained.once()
        counts.append(len(digests(owner)))
    assert counts == [1, 2, 2, 2, 3]


def test_mail_that_was_read_a_year_ahead_is_still_learned(owner, trained, make):
    trained.configure(settle_time="1d")
    with clock_ahead(YEAR):
        first, second = (trained.puts_in("INBOX", make("work")) for _ in range(2))
        owner.read(first)
        trained.once()
    owner.read(second)
    assert trained.learns() == []
    with clock_ahead(2 * DAY):
        assert "good by silence" in trained.learns()


def test_a_drag_still_ends_a_trust_that_began_a_year_ahead(owner, trained, make):
    owner.write_to("friend@home.example")
    with clock_ahead(YEAR):
        trained.once()
    trained.once()
    for _ in range(2):
        message = make("pills", sender="friend@home.example")
        if trained.sorts(message) != "Junk":
            owner.drag(message, "Junk")
    assert trained.sorts(make("pills", sender="friend@home.example")) == "Junk"


def test_what_was_logged_a_year_ahead_is_not_recent(owner, trained, make):
    owner.deliver(make("pills", subject="Long ago"))
    with clock_ahead(YEAR):
        trained.once()
    assert "Long ago" in trained.command("log").stdout
    assert "Long ago" not in trained.command("log", "--since", "1h").stdout


def test_an_outage_that_began_a_year_ahead_is_still_reported(sorter, proxy):
    sorter.configure(on_failure="touch alerted")
    for offset in YEAR, 0, 2 * HOUR:
        assert not (sorter.folder / "alerted").exists()
        proxy.cut_before("CAPABILITY")
        with clock_ahead(offset):
            sorter.once(exit_code=1)
    assert (sorter.folder / "alerted").exists()


def test_a_daemon_that_started_a_year_ahead_is_seen_to_be_connected(sorter):
    def is_connected():
        return json.loads(sorter.command("status", "--json").stdout)["pat"]["connected"]

    with sorter.daemon() as daemon:
        daemon.wait_until(is_connected)
        os.utime(sorter.state_dir / "pat.lock", (0, time.time() + YEAR))
        assert is_connected()
