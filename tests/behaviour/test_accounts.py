"""Several accounts in one daemon share nothing, and do not hold each other up."""

from contextlib import closing

import pytest

from tests.owner import Owner
from tests.servers import on_dovecot


@pytest.fixture
def other(server):
    with closing(Owner(server)) as other:
        yield other


def test_accounts_taught_opposite_things_reach_opposite_verdicts(owner, other, sorter, make):
    owner.put_history()
    other.put_history(kept="Junk", junk="INBOX")
    sorter.add_account("contrary", other)
    sorter.once()
    pills, work = make("pills"), make("work")
    with sorter.daemon() as daemon:
        for each in (owner, other):
            each.deliver(pills, work)
        daemon.wait_until(lambda: owner.where(pills) == other.where(work) == "Junk")
    assert owner.where(work) == other.where(pills) == "INBOX"


@on_dovecot()
def test_a_wrong_password_stops_only_its_own_account_and_is_not_retried_soon(
    owner, other, trained, proxy
):
    trained.configure(port=owner.server.port, poll_interval="1s", idle=False)
    trained.add_account("locked", other, password="wrong", port=proxy.port)
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: "locked: " in daemon.log())
        for _ in range(3):
            daemon.junks(owner)
    assert proxy.count("LOGIN", "AUTHENTICATE") == 1


@on_dovecot()
def test_once_sorts_what_it_can_and_fails_for_the_rest(owner, other, trained):
    trained.add_account("locked", other, password="wrong")
    spam = owner.receive("pills")
    assert "locked" in trained.once(exit_code=1).output
    assert owner.where(spam) == "Junk"


def test_a_server_that_never_answers_does_not_hold_up_another(owner, other, trained, proxy):
    trained.configure(port=owner.server.port)
    trained.add_account("mute", other, port=proxy.port)
    proxy.on_reply = lambda command, reply: b"" if command else reply
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: proxy.commands)
        daemon.junks(owner)
        assert (proxy.connections, proxy.open_connections) == (1, 1)  # It has not yet given up.
