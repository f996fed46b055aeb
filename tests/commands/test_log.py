import time
from contextlib import closing
from datetime import date, datetime, timedelta

import click
import pytest

from mailsorter.cli.options import Moment
from tests.owner import Owner


def test_filters(owner, trained, make, ask):
    def subjects(*filters):
        return [entry["subject"] for entry in ask("log", *filters) if entry["subject"]]

    trained.configure(settle_time=0)
    pills = make("pills", subject="Pills", sender="sales@meds.example")
    work = make("work", subject="Rota")
    assert trained.sorts(pills, work) == ["Junk", "INBOX"]
    between = datetime.now().isoformat()
    prize = trained.puts_in("Junk", make("lottery", subject="Prize"))
    owner.read(work)
    trained.once()
    owner.drag(prize, "INBOX")
    trained.once()
    assert trained.lessons(source="silence")

    assert subjects() == ["Pills", "Prize", "Prize"]
    assert subjects("--all", "--subject", "ROTA") == ["Rota", "Rota"]
    assert subjects("--sender", "MEDS.example") == ["Pills"]
    assert subjects("--folder", "junk") == ["Pills", "Prize"]
    assert subjects("--action", "kept", "--action", "moved") == ["Pills", "Rota", "Prize"]
    assert subjects("--since", between) == ["Prize", "Prize"]
    assert [entry["reason"] for entry in ask("log", "-n", 1)] == ["dragged to INBOX"]
    assert subjects("-n", 0) == subjects("-n", 10**30) == subjects()
    assert "Add --all" in trained.command("log", "--subject", "Rota").stdout


def test_the_logs_of_several_accounts_are_merged_in_order(owner, server, trained):
    with closing(Owner(server)) as other:
        trained.add_account("work", other)
        trained.once()
        trained.puts_in("Junk", owner.samples.make("pills"))
    lines = trained.command("log").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["account", "pat", "work", "pat"]


def test_before_a_first_run_it_is_empty(sorter, ask):
    assert ask("log") == []
    assert not sorter.state_dir.exists()


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("5m", 300), ("1.5H", 5400), ("3 days ago", 3 * 86400), ("2w", 14 * 86400)],
)
def test_a_span_counts_back_from_now(text, seconds):
    earliest = time.time() - seconds
    assert earliest <= Moment()(text) <= time.time() - seconds


def test_a_time_is_local_unless_it_names_a_zone():
    midnight = datetime.combine(date.today(), datetime.min.time())
    assert Moment()("today") == Moment()("0:00") == midnight.timestamp()
    assert Moment()("Yesterday") == (midnight - timedelta(1)).timestamp()
    assert Moment()("2024-03-01 18:00") == datetime(2024, 3, 1, 18).timestamp()
    assert Moment()("1970-01-02T00:00Z") == 86400


@pytest.mark.parametrize("text", ["", "5", "1month", "-2h", "25:00", "9999-01-01", "0001-01-01"])
def test_any_other_time_is_refused(text):
    with pytest.raises(click.BadParameter):
        Moment()(text)
