"""The faults of imapclient that `imap/client.py` works round.

When one of these fails, the library has been mended, and its own call can take the place of ours.
That our code gets each case right is tested through the commands, in `test_traps.py`.
"""

from contextlib import closing, suppress

import pytest
from imapclient import IMAPClient

from tests.providers.test_traps import NAMESPACE_WITH_EXTENSION, before_the_end_of
from tests.servers import on_dovecot

pytestmark = on_dovecot()


@pytest.fixture
def library(owner, proxy):
    client = IMAPClient(proxy.host, proxy.port, ssl=False, timeout=10)
    client.login(owner.user.login, owner.user.password)
    with suppress(OSError), closing(client.socket()):
        yield client


def test_list_loses_the_name_of_a_folder_called_nil(library, proxy):
    proxy.on_reply = before_the_end_of("LIST", b'* LIST () "/" NIL')
    assert None in [name for _, _, name in library.list_folders()]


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
