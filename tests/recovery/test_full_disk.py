"""A limit on the size of files stands in for a disk that fills."""

import resource
import subprocess
from functools import partial

from tests.servers import on_dovecot


def limit_files(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


@on_dovecot(hide="MOVE")
def test_wherever_the_disk_fills_no_move_goes_unrecorded(owner, trained):
    for size in (0, 50_000, 100_000, 150_000):
        spam = owner.receive("pills")
        call = trained.call("run", "--once")
        run = subprocess.run(call, capture_output=True, preexec_fn=limit_files(size))
        assert run.returncode == 1
        assert b"No mail moves until it can" in run.stderr
        if not size:
            assert owner.where(spam) == "INBOX"
        assert trained.learns() == []
        assert owner.where(spam) == "Junk"
