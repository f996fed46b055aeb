"""A limit on the size of files stands in for a disk that fills."""

import resource
import signal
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


def test_status_says_failing_while_a_running_daemon_cannot_write(owner, trained):
    def status():
        return trained.command("status", exit_code=None)

    trained.configure(poll_interval="0.2s")
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: "pat: connected" in status().stdout)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        daemon.wait_until(lambda: status().exit_code == 1)
        assert "pat: FAILING" in status().stdout
        assert "Is the disk full?" in status().stdout

        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        daemon.process.send_signal(signal.SIGHUP)
        daemon.junks(owner)
        daemon.wait_until(lambda: "pat: connected" in status().stdout)


def test_status_says_failing_after_a_single_run_that_could_not_write(trained):
    subprocess.run(trained.call("run", "--once"), capture_output=True, preexec_fn=limit_files(0))
    assert "pat: FAILING" in trained.command("status", exit_code=1).stdout
    trained.once()
    trained.command("status")
