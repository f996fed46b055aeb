"""The faults of imapclient that `imap/client.py` works round.

When one of these fails, the library has been mended, and its own call can take the place of ours.
That our code gets each case right is tested through the commands, in `test_traps.py`.
"""

import time
from contextlib import closing, suppress

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import ProtocolError

from tests.providers.test_traps import NAMESPACE_WITH_EXTENSION, before_the_end_of
from tests.servers import on_dovecot

pytestmark = on_dovecot()


@pytest.fixture
def library(owner, proxy):
    client = IMAPClient(proxy.host, proxy.port, ssl=False, timeout=10)
    client.login(owner.user.login, owner.user.password)
    with suppress(OSError), closing(client.socket()):
        yield client


def test_list_and_status_fail_on_a_name_with_a_bracket(owner, library):
    owner.imap.create_folder("Bills[2024")
    with pytest.raises((ProtocolError, ValueError)):
        library.list_folders()
    with pytest.raises((ProtocolError, ValueError)):
        library.folder_status("Bills[2024")


def test_namespace_fails_on_an_extension(library, proxy):
    proxy.on_reply = lambda _, r: NAMESPACE_WITH_EXTENSION if r.startswith(b"* NAMESPACE") else r
    with pytest.raises(ValueError, match="unpack"):
        library.namespace()


def test_search_fails_on_an_answer_of_two_lines(library, proxy):
    library.select_folder("INBOX")
    proxy.on_reply = before_the_end_of("UID SEARCH", b"* SEARCH 7")
    with pytest.raises(ValueError, match="message list"):
        library.search()


def test_fetch_pins_news_about_one_message_on_another(owner, library, proxy):
    owner.receive("work")
    library.select_folder("INBOX")
    proxy.on_reply = before_the_end_of("UID FETCH", rb"* 1 FETCH (FLAGS (\Flagged))")
    assert library.fetch([1], ["FLAGS"])[1][b"FLAGS"] == (rb"\Flagged",)


def test_idle_misses_news_that_comes_with_its_start(library, proxy):
    library.select_folder("INBOX")
    proxy.on_reply = lambda _, reply: reply + b"* 1 EXISTS\r\n" * reply.startswith(b"+")
    library.idle()
    assert library.idle_check(0.1) == []


def test_idle_does_not_notice_a_hang_up(library, proxy):
    library.select_folder("INBOX")
    library.idle()
    proxy.hang_up()
    time.sleep(0.05)
    assert library.idle_check(1) == library.idle_check(1) == []
