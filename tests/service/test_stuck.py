"""An account that is stuck is restarted, and no other notices."""

from contextlib import closing

import pytest

from tests.owner import Owner
from tests.servers import Proxy

IMPATIENT = """
from mailsorter.daemon import runner, service, watcher, watchers
watcher.STUCK, watcher.IDLE_RENEWAL, service.TICK, watchers.RESTART_PAUSE = 2, 2, 0.1, 0
"""
ONCE_FOR_PAT = """
def faulty(self, *arguments, sound=runner.Runner.run_pass, first=[True], **named):
    if self.account.name == "pat" and first and first.pop():
        arguments[0]("", 0, 0)
        {}
    return sound(self, *arguments, **named)
runner.Runner.run_pass = faulty
"""


@pytest.fixture
def bystander(server, trained):
    """The link of a second account."""
    with closing(Owner(server)) as other, Proxy(server) as link:
        trained.add_account("other", other, port=link.port)
        yield link


@pytest.mark.parametrize("where", ["CAPABILITY", "UID FETCH", "IDLE"])
def test_a_server_that_chatters_and_never_answers(owner, trained, proxy, bystander, where):
    def withhold(command, reply):
        if command and command.name == where and proxy.connections == 1:
            withheld.append(reply)
            return b""
        return reply

    def restarted():
        if withheld and proxy.connections == 1:
            proxy.say(b"* OK still here")
        return proxy.connections > 1

    withheld, proxy.on_reply = [], withhold
    spam = owner.receive("pills")
    with trained.daemon(prelude=IMPATIENT) as daemon:
        daemon.wait_until(restarted)
        daemon.wait_until(lambda: owner.where(spam) == "Junk")
        assert "pat: no progress" in daemon.log()
    assert bystander.connections == 1


@pytest.mark.parametrize(
    "fault", ["while True: __import__('time').sleep(0.01)", "raise SystemExit"]
)
def test_a_loop_or_a_dead_thread_of_its_own(owner, trained, bystander, fault):
    with trained.daemon(prelude=IMPATIENT + ONCE_FOR_PAT.format(fault)) as daemon:
        daemon.junks(owner)
        assert "this account is being restarted" in daemon.log()
    assert bystander.connections == 1
