"""What a replay remembers of the mail so far. A corpus has no sent mail."""

from mailsorter.mail.headers import Headers
from mailsorter.mail.mailbox import Role
from mailsorter.mail.origin import origin_of
from mailsorter.policy.senders import RECENT, Correspondent, History, Received


class ReplayMemory:
    """A `Memory` that needs no store."""

    is_empty = False

    def __init__(self) -> None:
        self._filed_in: dict[str, str | None] = {}  # by Message-ID
        self._histories: dict[str, History] = {}

    def note(self, headers: Headers, date: float, folder: str, fate: Received) -> None:
        self._filed_in.setdefault(headers.message_id, folder if fate.role is Role.FILED else None)
        origin = origin_of(headers)
        fate = fate._replace(verifier=origin.verifier)
        for sender in origin.senders:
            first_arrived, recent = self._histories.get(sender, (date, ()))
            self._histories[sender] = History(first_arrived, [fate, *recent][:RECENT])

    def was_sent(self, message_id: str) -> bool:
        return False

    def is_own(self, address: str) -> bool:
        return False

    def correspondent(self, address: str) -> Correspondent | None:
        return None

    def history(self, sender: str) -> History:
        return self._histories.get(sender, History())

    def thread_folder(self, cited: list[str]) -> str | None:
        return next((self._filed_in[one] for one in cited if one in self._filed_in), None)
