"""systemd's notify protocol. Outside a service it does nothing."""

import os
import socket
from contextlib import suppress


def is_listening() -> bool:
    return bool(os.environ.get("NOTIFY_SOCKET"))


def notify(*lines: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.settimeout(1)
            abstract = "\0" + address[1:]
            sender.sendto("\n".join(lines).encode(), abstract if address[0] == "@" else address)


def watchdog_period() -> float | None:
    """How many seconds systemd will wait for a sign of life."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    if microseconds.isdigit() and os.environ.get("WATCHDOG_PID") in (None, str(os.getpid())):
        return int(microseconds) / 1e6 or None
    return None
