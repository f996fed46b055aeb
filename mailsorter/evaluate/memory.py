"""What a replay remembers of the mail so far. A corpus has no sent mail."""

from mailsorter.mail.headers import Headers


class ReplayMemory:
    """A `Memory` that needs no store."""

    is_empty = False

    def __init__(self) -> None:
        self._filed_in: dict[str, str | None] = {}  # by Message-ID

    def note(self, headers: Headers, filed_in: str | None) -> None:
        self._filed_in.setdefault(headers.message_id, filed_in)

    def was_sent(self, message_id: str) -> bool:
        return False

    def is_own(self, address: str) -> bool:
        return False

    def is_correspondent(self, address: str) -> bool:
        return False

    def thread_folder(self, cited: list[str]) -> str | None:
        return next((self._filed_in[one] for one in cited if one in self._filed_in), None)
