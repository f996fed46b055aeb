"""The proxy does to a connection what it is told to."""

import pytest
from imapclient import IMAPClient


@pytest.fixture
def imap(proxy, owner):
    imap = IMAPClient(proxy.host, proxy.port, ssl=False, timeout=60)
    imap.plain_login(owner.user.login, owner.user.password)
    imap.capabilities()  # It would otherwise ask before its first MOVE.
    imap.select_folder("INBOX")
    yield imap
    imap.socket().close()


@pytest.mark.parametrize("which", [2, "UID MOVE"])
@pytest.mark.parametrize(("cut", "folder"), [("cut_before", "INBOX"), ("cut_after", "Junk")])
def test_a_cut_comes_before_or_after_the_server_acts(proxy, owner, imap, which, cut, folder):
    message = owner.receive("pills")
    getattr(proxy, cut)(which)
    imap.noop()
    with pytest.raises(IMAPClient.AbortError):
        imap.move([1], "Junk")
    assert owner.where(message) == folder


def test_literals_pass_whole_and_are_not_taken_for_commands(proxy, imap):
    message = b"Subject: x\r\n\r\na LOGOUT\r\nb NOOP {3}\r\n"
    proxy.delay = 0.01
    proxy.reset_counts()
    with pytest.raises(IMAPClient.Error):
        imap.append("Nowhere", message)
    imap.append("INBOX", message)
    assert imap.fetch([1], ["BODY.PEEK[]"])[1][b"BODY[]"] == message
    assert [command.name for command in proxy.commands] == ["APPEND", "APPEND", "UID FETCH"]
    assert min(proxy.bytes_up, proxy.bytes_down) > len(message)


def test_a_script_answers_and_rewrites(proxy, imap):
    proxy.on_command = lambda command: command.name == "CREATE" and b"NO Not today"
    proxy.on_reply = lambda command, reply: reply.replace(b"Junk", b"Spam")
    with pytest.raises(IMAPClient.Error, match="Not today"):
        imap.create_folder("New")
    assert "Spam" in [name for _, _, name in imap.list_folders()]


def test_a_stalled_connection_neither_answers_nor_closes(proxy, imap):
    proxy.stall()
    imap.socket().settimeout(0.1)
    with pytest.raises(TimeoutError):
        imap.noop()
