"""The spots at which a server fails, so that each is passed over and tried again rarely. No I/O."""

from collections.abc import Iterable
from typing import Any, NamedTuple

# The pause in seconds after each failure in a row. A refusal is cheap and often soon over, so it
# starts at the first. A hang-up costs a login, so it starts at `AFTER_HANG_UP`.
PAUSES = (0, 0, 60, 240, 900, 3600, 6 * 3600)
AFTER_HANG_UP = 2
OUTAGE = 3600
FORGOTTEN_AFTER = 2 * 86400  # A spot that has not been tried for this long has gone.


class Spot(NamedTuple):
    """One thing to ask of a server, about a folder or about one message in it."""

    request: str
    folder: str = ""
    uidvalidity: int = 0
    uid: int = 0


class Fault(NamedTuple):
    time: float
    level: int  # an index into PAUSES


class Faults:
    """As they stand at the time `now`. `saved` is what `to_save` gave earlier."""

    def __init__(self, now: float, saved: Iterable[Any] = ()) -> None:
        self._now = now
        self.known = {Spot(*spot): Fault(*fault) for spot, fault in saved}

    def is_paused(self, spot: Spot) -> bool:
        fault = self.known.get(spot)
        # One from the future pauses nothing, since the clock may have been put back by a year.
        return fault is not None and 0 <= self._now - fault.time <= PAUSES[fault.level]

    def note(self, spot: Spot, *, hung_up: bool) -> None:
        level = self.known[spot].level + 1 if spot in self.known else 0
        level = min(max(level, AFTER_HANG_UP if hung_up else 0), len(PAUSES) - 1)
        self.known[spot] = Fault(self._now, level)

    def suspect(self, spots: Iterable[Spot]) -> None:
        """Note a hang-up that may have been chance, and so brings no pause."""
        for spot in spots:
            self.known.setdefault(spot, Fault(self._now - 1, 0))

    def newly_due(self) -> list[Spot]:
        """Those to be tried again whose trouble is young enough to have been an outage."""
        young = (spot for spot, fault in self.known.items() if PAUSES[fault.level] < OUTAGE)
        return [spot for spot in young if not self.is_paused(spot)]

    def clear(self, spot: Spot) -> None:
        self.known.pop(spot, None)

    def to_save(self) -> list[Any]:
        return [
            [list(spot), list(fault)]
            for spot, fault in self.known.items()
            if abs(self._now - fault.time) < FORGOTTEN_AFTER
        ]
