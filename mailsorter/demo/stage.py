"""What the demo plays on: a mail server, the real daemon beside it, and the owner's mail client."""

import imaplib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import yaml

from mailsorter import store
from mailsorter.demo.servers import Pymap, send_at_once
from mailsorter.errors import MailsorterError
from mailsorter.imap.replies import quoted, spelt_for_server
from mailsorter.mail.folders import INBOX
from mailsorter.store.log import Action, LogEntry

LATER, UNSURE, JUNK = "Later", "Unsure", "Junk"
PATIENCE = 120  # seconds


@contextmanager
def set_stage() -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="mailsorter-demo-") as folder, Pymap() as server:
        stage = Stage(server, Path(folder))
        try:
            yield stage
        finally:
            stage.stop_daemon()


class Stage:
    def __init__(self, server: Pymap, folder: Path) -> None:
        self.server = server
        self.user = server.add_user("pat", "demo")
        self.config_file = folder / "config.yaml"
        self._store_file = folder / "pat.sqlite3"
        self._log_file = folder / "daemon.log"
        self._folders = [INBOX]
        self._daemon: subprocess.Popen[bytes] | None = None
        self._last_event = 0

    # The owner

    def create(self, folders: Iterable[str]) -> None:
        with self._client() as imap:
            for folder in folders:
                if folder not in self._folders:
                    imap.create(_name(folder))
                    imap.subscribe(_name(folder))
                    self._folders.append(folder)

    def fill(self, history: Iterable[tuple[str, bytes]], *, read: bool = True) -> None:
        with self._client() as imap:
            for folder, message in history:
                imap.append(_name(folder), r"(\Seen)" if read else "", "", message)

    def drag_newest(self, source: str, target: str) -> LogEntry:
        """Returns the lesson that the daemon draws from it."""
        with self._client() as imap:
            imap.select(_name(source))
            imap.uid("MOVE", "*", _name(target))
        return self._next(Action.LEARNED)

    def counts(self) -> dict[str, int]:
        with self._client() as imap:
            return {name: int(imap.select(_name(name))[1][0] or 0) for name in self._folders}

    # The outside world

    def deliver(self, message: bytes) -> LogEntry:
        """Returns the daemon's verdict, once it has acted on it."""
        self.server.deliver(self.user, message)
        return self._next(Action.STAYED, Action.MOVED)

    # The daemon

    def start_daemon(self) -> int:
        """Returns how many lessons its first run learned."""
        not_filed = INBOX, LATER, UNSURE, JUNK
        account = {
            "host": self.server.host,
            "port": self.server.port,
            "security": "none",
            "username": self.user.login,
            "password": self.user.password,
            "file_into": [name for name in self._folders if name not in not_filed],
        }
        if LATER in self._folders:
            account["bulk_folder"] = LATER
        config = {"state_dir": ".", "poll_interval": "1s", "accounts": {"pat": account}}
        self.config_file.write_text(yaml.safe_dump(config, sort_keys=False))
        call = [sys.executable, "-m", "mailsorter", "run", "--config", str(self.config_file)]
        with self._log_file.open("wb") as log:
            self._daemon = subprocess.Popen(call, stdout=log, stderr=log)
        self._wait(lambda stored: stored.facts.seeded)
        self.news()
        with store.reading(self._store_file) as stored:
            return len(stored.lessons)

    def stop_daemon(self) -> None:
        if self._daemon:
            self._daemon.terminate()
            self._daemon.wait()

    def news(self) -> Sequence[LogEntry]:
        """What the daemon has finished doing since the last look."""
        with store.reading(self._store_file) as stored:
            entries = self._unseen(stored)
        self._last_event = entries[-1].id if entries else self._last_event
        return entries

    def _next(self, *actions: Action) -> LogEntry:
        def first(stored: store.Store) -> LogEntry | None:
            return next((one for one in self._unseen(stored) if one.action in actions), None)

        entry = self._wait(first)
        self._last_event = entry.id
        return entry

    def _unseen(self, stored: store.Store) -> list[LogEntry]:
        newer = takewhile(lambda one: one.id > self._last_event, stored.log.newest_first())
        return list(takewhile(lambda one: one.action is not Action.MOVING, reversed(list(newer))))

    def _wait[Found](self, look: Callable[[store.Store], Found | None]) -> Found:
        deadline = time.monotonic() + PATIENCE
        while self._daemon and self._daemon.poll() is None and time.monotonic() < deadline:
            with store.reading(self._store_file) as stored:
                if found := look(stored):
                    return found
            time.sleep(0.02)
        raise MailsorterError(f"The daemon stopped working. Its log:\n{self._log_file.read_text()}")

    def _client(self) -> imaplib.IMAP4:
        imap = imaplib.IMAP4(self.server.host, self.server.port, timeout=PATIENCE)
        send_at_once(imap.socket())
        imap.login(self.user.login, self.user.password)
        return imap


def _name(folder: str) -> str:
    return quoted(spelt_for_server(folder))
