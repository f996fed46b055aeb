"""What the benchmarks share: mail, a real Dovecot, and ways to measure a process."""

import argparse
import logging
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import batched, count, cycle, islice
from pathlib import Path
from typing import NamedTuple

from mailsorter.mail.files import read_corpus
from tests.owner import ago
from tests.servers import Dovecot

_serial = count()
logging.getLogger("asyncio").setLevel(logging.ERROR)  # The proxy writes to killed daemons.


def arguments(description, **defaults):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpus", type=Path, help="a folder with INBOX.mbox and Junk.mbox")
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args()


def corpus_mail(corpus):
    """Whether each message is spam, and its bytes, oldest first."""
    return [(folder == "Junk", raw) for folder, raw in read_corpus(corpus, 1 << 30)]


def delivered(raw):
    """The message as a new delivery, so that a corpus can be used more than once."""
    stamp = b"Received: by mx.example.org id %08d\r\n" % next(_serial)
    return stamp + re.sub(rb"\r*\n", b"\r\n", raw).replace(b"\0", b"")


def endless(mail, spam=None):
    return (delivered(raw) for is_spam, raw in cycle(mail) if spam in (None, is_spam))


def fill(owner, folder, messages, amount, *, read=True):
    """Read mail is ten days old, and unread mail has just come, but too long ago for a filter."""
    owner.create(folder)
    details = {"flags": ["\\Seen"], "date": ago(days=10)} if read else {"date": ago(seconds=30)}
    for batch in batched(islice(messages, amount), 500):
        owner.imap.multiappend(folder, [{"msg": raw, **details} for raw in batch])


def fill_history(owner, mail, each=2000):
    fill(owner, "INBOX", endless(mail, spam=False), each)
    fill(owner, "Junk", endless(mail, spam=True), each)


def size_of(owner, folder):
    return owner.imap.folder_status(folder, "MESSAGES")[b"MESSAGES"]


@contextmanager
def dovecot(**options):
    with Dovecot(mail_format="mdbox", **options) as server, tempfile.TemporaryDirectory() as folder:
        yield server, Path(folder)


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def cost_of(command, stdout=subprocess.DEVNULL, **options):
    """Of a whole process, which must succeed. GNU time does not count this one's memory."""
    with tempfile.NamedTemporaryFile("r") as result:
        timed = ["/usr/bin/time", "-q", "-f", "%U %S %M", "-o", result.name, *command]
        start = time.perf_counter()
        done = subprocess.run(timed, stdout=stdout, stderr=subprocess.PIPE, **options)
        seconds = time.perf_counter() - start
        verdicts = (0, 1, 2) if command[0] == "bogofilter" else (0,)
        assert done.returncode in verdicts, done.stderr.decode()[-2000:]
        user, system, kilobytes = map(float, result.read().split())
    return Cost(seconds, user + system, kilobytes / 1024)


def as_installed(folder):
    """An environment in which modules are compiled only once, as those of a package are."""
    compiled = {"PYTHONPYCACHEPREFIX": str(folder / "compiled"), "PYTHONDONTWRITEBYTECODE": ""}
    return os.environ | compiled


def time_calls(sorter, *calls):
    """Print the best of five."""
    environment = as_installed(sorter.folder)
    for call in calls:
        best = min(cost_of(sorter.call(*call.split()), env=environment) for _ in range(5))
        times = f"{best.seconds * 1000:.0f} ms, {best.cpu:.2f} s of CPU"
        print(f"{call}: {times}, {best.megabytes:.0f} MB")


def megabytes_of(process, kind="VmRSS"):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(rf"{kind}:\s*(\d+)", status)[1]) / 1024


def cpu_of(pid):
    """Seconds so far, in all its threads."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def percentile(values, share):
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def wait_for(condition, seconds=600):
    """Returns how long it took."""
    start = time.perf_counter()
    while not condition():
        assert time.perf_counter() - start < seconds, "gave up waiting"
        time.sleep(0.02)
    return time.perf_counter() - start
