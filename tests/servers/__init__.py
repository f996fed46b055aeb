"""Mail servers for tests. Each has `add_user`, `deliver` and `reset`, as GreenMail does."""

import pytest

from mailsorter.demo.servers import Pymap
from tests.servers.cyrus import Cyrus
from tests.servers.dovecot import Dovecot
from tests.servers.greenmail import greenmail
from tests.servers.proxy import Proxy

__all__ = ["Cyrus", "Dovecot", "Proxy", "Pymap", "greenmail", "on_dovecot", "on_every_server"]

on_every_server = pytest.mark.parametrize(
    "server", ["default", "pymap", "greenmail"], indirect=True
)


def on_dovecot(**options):
    """Runs a test on a Dovecot with these options."""
    return pytest.mark.parametrize(
        "server", [options], indirect=True, ids=[",".join(options) or "dovecot"]
    )
