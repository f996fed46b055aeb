"""Apply one event to many messages at once, as the table of transitions says."""

from collections.abc import Callable

from mailsorter.tracking.events import Happened
from mailsorter.tracking.machine import phase_changes


def advance_all(
    sql: Callable[..., object], happened: Happened, where: str, *values: object
) -> None:
    """Those in a phase for which the table has no such row are left as they are."""
    for old, new in phase_changes(happened).items():
        change = f"SET phase = '{new}', resting_since = NULL"
        sql(f"UPDATE messages {change} WHERE phase = '{old}' AND {where}", values)
