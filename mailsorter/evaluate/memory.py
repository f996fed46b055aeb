"""What a replay remembers of the mail so far. A corpus has no sent mail."""

from collections import defaultdict
from itertools import count

from mailsorter.mail.kinds import Mail
from mailsorter.policy.history import REMEMBERED, History, Received
from mailsorter.policy.settling import Settlement


class ReplayMemory:
    """A `Memory` that needs no store."""

    def __init__(self) -> None:
        self._filed_in: dict[str, str | None] = {}  # by Message-ID
        self._histories: dict[str, History] = {}
        self._settlements: dict[str, list[Settlement]] = defaultdict(list)
        self._numbers = count(1)

    def note(self, mail: Mail, date: float, received: Received, filed_in: str | None) -> None:
        self._filed_in.setdefault(mail.headers.message_id, filed_in)
        for name in mail.sender.histories:
            first_arrived, earlier = self._histories.get(name, (date, ()))
            told = [received, *earlier] if received.fate.says_something else earlier
            self._histories[name] = History(first_arrived, told[:REMEMBERED])

    def settle(self, names: list[str], settlement: Settlement) -> None:
        settlement = settlement._replace(number=next(self._numbers))
        for name in set(names):
            self._settlements[name] = [settlement, *self._settlements[name]][:REMEMBERED]

    def was_sent(self, message_id: str) -> bool:
        return False

    def is_own(self, address: str) -> bool:
        return False

    def written_to(self, address: str) -> float | None:
        return None

    def history(self, name: str) -> History:
        return self._histories.get(name, History())

    def settlements(self, name: str) -> list[Settlement]:
        return self._settlements.get(name, [])

    def thread_folder(self, cited: list[str]) -> str | None:
        return next((self._filed_in[one] for one in cited if one in self._filed_in), None)
