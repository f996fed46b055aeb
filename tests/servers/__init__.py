"""Mail servers for tests. Each has `add_user`, `deliver` and `reset`, as GreenMail does."""

from mailsorter.demo.servers import Pymap
from tests.servers.dovecot import Dovecot
from tests.servers.greenmail import greenmail
from tests.servers.proxy import Proxy

__all__ = ["Dovecot", "Proxy", "Pymap", "greenmail"]
