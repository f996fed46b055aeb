"""Servers last for the whole run, and each test gets a user of its own.

Every pytest-xdist worker starts its own servers. A server that is missing fails the tests.
"""

from contextlib import ExitStack, closing

import pytest

from tests.owner import Owner
from tests.servers import Dovecot, Proxy, Pymap, greenmail
from tests.sorter import Sorter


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


@pytest.fixture
def server(request, start_server):
    """Dovecot, unless the test is parametrized indirectly with a name or Dovecot's options."""
    choice = getattr(request, "param", "dovecot")
    if isinstance(choice, dict):
        return start_server(Dovecot, **choice)
    return start_server({"dovecot": Dovecot, "pymap": Pymap, "greenmail": greenmail}[choice])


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
