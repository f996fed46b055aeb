"""What a replay remembers of the mail so far. A corpus has no sent mail."""

from collections import defaultdict
from itertools import count, islice

from mailsorter.learning.bulk import Habit
from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.mail.origin import is_mailing, origin_of
from mailsorter.policy.senders import MAILINGS, RECENT, Correspondent, History, Received, habit_of
from mailsorter.policy.settling import DRAGS_REMEMBERED, Settlement


class ReplayMemory:
    """A `Memory` that needs no store."""

    is_empty = False

    def __init__(self) -> None:
        self._filed_in: dict[str, str | None] = {}  # by Message-ID
        self._histories: dict[str, History] = {}
        self._mailings: dict[str, Received] = {}  # the newest from each sender, oldest first
        self._settlements: dict[str, list[Settlement]] = defaultdict(list)
        self._numbers = count(1)

    def note(self, headers: Headers, date: float, fate: Received) -> None:
        filed_in = fate.folder if fate.role is Role.FILED else None
        self._filed_in.setdefault(headers.message_id, filed_in)
        origin = origin_of(headers)
        fate = fate._replace(verifier=origin.verifier)
        for name in origin.names:
            first_arrived, recent = self._histories.get(name, (date, ()))
            self._histories[name] = History(first_arrived, [fate, *recent][:RECENT])
        self._mailings.pop(origin.main_name, None)
        if is_mailing(headers) and not origin.discussion:
            self._mailings[origin.main_name] = fate

    def settle(self, names: list[str], settlement: Settlement) -> None:
        settlement = settlement._replace(number=next(self._numbers))
        for name in names:
            self._settlements[name] = [settlement, *self._settlements[name]][:DRAGS_REMEMBERED]

    @property
    def habit_with_mailings(self) -> Habit:
        return habit_of(list(islice(reversed(self._mailings.values()), MAILINGS)))

    def was_sent(self, message_id: str) -> bool:
        return False

    def is_own(self, address: str) -> bool:
        return False

    def correspondent(self, address: str) -> Correspondent | None:
        return None

    def history(self, name: str) -> History:
        return self._histories.get(name, History())

    def settlements(self, name: str) -> list[Settlement]:
        return self._settlements.get(name, [])

    def thread_folder(self, cited: list[str]) -> str | None:
        return next((self._filed_in[one] for one in cited if one in self._filed_in), None)
