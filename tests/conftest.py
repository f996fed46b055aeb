"""Servers last for the whole run, and each test gets a user of its own.

Every pytest-xdist worker starts its own servers. A server that is missing fails the tests.
"""

import signal
from contextlib import ExitStack, closing
from functools import partial

import pytest

from mailsorter.tracking import moves
from tests.owner import Owner
from tests.servers import Cyrus, Dovecot, Proxy, Pymap, greenmail
from tests.sorter import Sorter

SERVERS = {
    "dovecot": Dovecot,
    "pymap": Pymap,
    "greenmail": greenmail,
    "cyrus": Cyrus,
    "cyrus-classic": partial(Cyrus, classic=True),
}


def pytest_addoption(parser):
    explanation = "The server for the tests that do not name one."
    parser.addoption("--server", choices=SERVERS, default="dovecot", help=explanation)


def pytest_configure():
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped


def pytest_collection_modifyitems(config, items):
    """With --server, leave out the tests that would not use it."""

    def uses_the_default(test):
        parameters = test.callspec.params if hasattr(test, "callspec") else {}
        return "server" in test.fixturenames and parameters.get("server", "default") == "default"

    if config.getoption("server") != "dovecot":
        items[:] = filter(uses_the_default, items)


@pytest.fixture(scope="session")
def start_server():
    """`start_server(Dovecot, hide="MOVE")`. Tests that ask for the same share one server."""
    running = {}
    with ExitStack() as stack:

        def start(kind, **options):
            key = kind, repr(sorted(options.items()))
            if key not in running:
                running[key] = stack.enter_context(kind(**options))
            return running[key]

        yield start


@pytest.fixture(autouse=True)
def quick_servers(monkeypatch):
    """No test's server goes on with a move after a cut, unless the test sets the hold again."""
    monkeypatch.setattr(moves, "FIRST_HOLD", 0)


@pytest.fixture
def server(request, start_server):
    """As --server says, unless the test is parametrized with a name or with Dovecot's options."""
    choice = getattr(request, "param", "default")
    if choice == "default":
        choice = request.config.getoption("server")
    if isinstance(choice, dict):
        return start_server(Dovecot, **choice)
    return start_server(SERVERS[choice])


@pytest.fixture
def owner(server):
    with closing(Owner(server)) as owner:
        yield owner


@pytest.fixture
def make(owner):
    """`make("pills", sender=...)` makes up a message for the owner."""
    return owner.samples.make


@pytest.fixture
def sorter(tmp_path, owner):
    return Sorter(tmp_path, owner)


@pytest.fixture
def proxy(server, sorter):
    """From here on the sorter reaches the server through a proxy. The owner does not."""
    with Proxy(server) as proxy:
        sorter.configure(port=proxy.port)
        yield proxy


@pytest.fixture
def trained(owner, sorter):
    """The sorter, after a first run on enough history to start sorting."""
    owner.put_history()
    sorter.once()
    return sorter
