"""`accounts_command`: running it, and making an account of each name that it prints."""

import os
import re
import select
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
lazy import subprocess

from mailsorter.config.settings import Account, Config
from mailsorter.errors import MailsorterError
from mailsorter.text import printable

MOST_NAMES = 20_000
LONGEST_NAME = 200  # bytes, which leaves room for the endings of an account's files
TIMEOUT = 30  # seconds: well within the time that systemd gives a service to start

# Stricter than a name in the config. With a space, a line of complaint would pass for a user, and
# with that ending an account's lock would be the lock on another's tokens.
_NAME = re.compile(r"\w[\w.@+-]*(?<!\.tokens)")


class ListingFailed(MailsorterError):
    """The command gave no whole list, so it says nothing of who has left."""


def list_names(command: str, folder: Path) -> tuple[list[str], list[str]]:
    """The names that it prints, and a complaint for each line that is not one."""
    text = _output_of(command, folder).decode("utf-8-sig", "replace")
    lines = list(dict.fromkeys(filter(None, map(str.strip, text.split("\n")))))
    names = [line for line in lines if is_name(line)]
    if not names:
        raise ListingFailed("accounts_command printed no usable name.")
    if len(lines) > MOST_NAMES:
        raise _too_many()
    return names, [_complaint(line) for line in lines if not is_name(line)]


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and len(text.encode()) <= LONGEST_NAME


def accounts_with(config: Config, names: Iterable[str]) -> tuple[dict[str, Account], list[str]]:
    """The config's own accounts and these, and a complaint for each name that cannot have one."""
    assert config.template
    accounts, complaints = dict(config.accounts), []
    spellings = {name.casefold(): name for name in accounts}
    for name in names:
        # Some file systems would give Pat and pat one store.
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            complaints.append(f"{name} is left out: it differs from {other} only in case.")
        elif name in accounts:
            accounts[name] = replace(accounts[name], listed=True)
        else:
            accounts[name] = config.template.named(name)
    return accounts, complaints


def _complaint(line: str) -> str:
    # What follows the first odd character may be a password, as in a line of a passwd file.
    start = re.match(r"[\w.@+-]{0,60}.?", line)
    shown = printable(start[0] + "..." * (start[0] != line)) if start else ""
    return f"'{shown}' from accounts_command is left out: a name has letters, digits and . @ + - _"


def _output_of(command: str, folder: Path) -> bytes:
    """Its errors go to this process's own, which is the log."""
    try:
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            start_new_session=True,  # so that all of a pipeline can be stopped
        )
    except OSError as error:
        raise ListingFailed(f"accounts_command could not start: {error.strerror}.") from None
    with process:
        try:
            output = _read_to_the_end(process, time.monotonic() + TIMEOUT)
        except subprocess.TimeoutExpired:
            raise ListingFailed(f"accounts_command did not end in {TIMEOUT} seconds.") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise ListingFailed(f"accounts_command exited with {process.returncode}.")
    return output


def _read_to_the_end(process: subprocess.Popen[bytes], deadline: float) -> bytes:
    """`communicate` would take in any amount."""
    assert process.stdout
    output, poll = bytearray(), select.poll()
    poll.register(process.stdout, select.POLLIN)
    while (left := deadline - time.monotonic()) > 0 and poll.poll(left * 1000):
        if not (more := os.read(process.stdout.fileno(), 1 << 16)):
            process.wait(left)
            return bytes(output)
        output += more
        if len(output) > MOST_NAMES * (LONGEST_NAME + 2):
            raise _too_many()
    raise subprocess.TimeoutExpired(process.args, TIMEOUT)


def _too_many() -> ListingFailed:
    return ListingFailed(
        f"accounts_command printed more than {MOST_NAMES:,} names, which is the most for one "
        "config. Divide them among several."
    )
