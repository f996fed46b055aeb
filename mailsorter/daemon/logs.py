"""One plain line for each thing that happens, on standard error."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mailsorter.errors import MailsorterError
from mailsorter.text import printable

_SYSLOG_PRIORITY = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}


class _Lines(logging.Handler):
    def __init__(self, note: str) -> None:
        super().__init__()
        self._note, self._to_journal = note, _is_journal()

    def emit(self, record: logging.LogRecord) -> None:
        if self._to_journal:
            start = f"<{_SYSLOG_PRIORITY.get(record.levelno, 3)}>"
        else:
            start = time.strftime("%Y-%m-%d %H:%M:%S ", time.localtime(record.created))
            start += f"{record.levelname} " if record.levelno > logging.INFO else ""
        try:
            sys.stderr.write(f"{start}{self._note}{printable(record.getMessage())}\n")
        except OSError:  # A full disk or a closed pipe must not stop the sorting.
            self.handleError(record)


def start_logging(*, verbose: bool = False, dry_run: bool = False) -> None:
    """Only mailsorter's own logger is heard: libraries would log secrets and message bodies."""
    logger = logging.getLogger("mailsorter")
    logger.handlers = [_Lines("(dry run) " if dry_run else "")]
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    logger.propagate = False


def log_error(error: MailsorterError) -> None:
    for line in str(error).splitlines():
        logging.getLogger("mailsorter").error("%s", line)


@contextmanager
def errors_to_the_journal() -> Iterator[None]:
    """The journal would file an error that is only printed as information."""
    try:
        yield
    except MailsorterError as error:
        if not _is_journal():
            raise
        log_error(error)
        sys.exit(error.exit_code)


def _is_journal() -> bool:
    if "JOURNAL_STREAM" not in os.environ:
        return False
    stream = os.fstat(2)  # A shell in a service inherits the variable, but not always the stream.
    return os.environ["JOURNAL_STREAM"] == f"{stream.st_dev}:{stream.st_ino}"
