"""No password and no message body reaches a log or the store, and the store is private."""

import base64
import stat

import pytest

from tests.owner import Owner

SENTENCE = b"The combination of the safe is xylophone marmalade 48151623"


@pytest.fixture(params=["correct-horse-battery", "córrect-horse-battery"], ids=["LOGIN", "PLAIN"])
def owner(server, request):
    owner = Owner(server, server.add_user(password=request.param))
    yield owner
    owner.close()


def leaks(owner, data):
    user = owner.user
    sasl = base64.b64encode(f"\0{user.login}\0{user.password}".encode())
    secrets = [b"rrect-horse-battery", sasl, b"xylophone", b"48151623"]
    return [secret for secret in secrets if secret in data]


def test_a_working_day_leaves_no_secret_in_the_log_or_the_store(owner, sorter, proxy, make):
    owner.put_history()
    owner.put("Archive", make("work") + SENTENCE + b"\r\n")
    with sorter.daemon("--verbose") as daemon:
        daemon.wait_until(proxy.idling)
        owner.deliver(message := make("pills") + SENTENCE + b"\r\n")
        daemon.wait_until(lambda: owner.where(message) == "Junk")
        owner.drag(message, "INBOX")
        daemon.wait_until(lambda: "learned good" in daemon.log())
    files = list(sorter.state_dir.iterdir())
    stored = b"".join(file.read_bytes() for file in files)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in files}
    assert leaks(owner, daemon.log().encode() + stored) == []
    assert (stat.S_IMODE(sorter.state_dir.stat().st_mode), modes) == (0o700, {0o600})


def test_a_server_that_echoes_the_login_does_not_put_it_in_the_log(owner, sorter, proxy):
    def refuse_and_echo(command, reply):
        if command and command.name in ("LOGIN", "AUTHENTICATE") and reply.startswith(command.tag):
            return b"%s NO Wrong: %s\r\n" % (command.tag, owner.user.password.encode())
        return reply

    proxy.on_reply = refuse_and_echo
    result = sorter.process("run", "--once", "--verbose")
    assert result.returncode == 1
    assert leaks(owner, result.stdout + result.stderr) == []


def test_a_garbled_reply_does_not_put_a_body_in_the_log(owner, trained, proxy, make):
    owner.deliver(make("pills") + SENTENCE + b"\r\n")
    garbled = b"* 1 FETCH (BODY[] {2}\r\nxx\r\n" + SENTENCE + b"\r\n"
    proxy.on_reply = lambda _, reply: garbled if SENTENCE in reply else reply
    result = trained.process("run", "--once", "--verbose")
    assert b"cannot read 1 message" in result.stderr
    assert leaks(owner, result.stdout + result.stderr) == []


def test_the_imap_librarys_own_debug_log_holds_no_secret(owner, sorter, make, caplog):
    owner.put("Archive", make("work") + SENTENCE + b"\r\n")
    with caplog.at_level("DEBUG", logger="imapclient"):
        assert sorter.learns() == ["good by history"]
    assert leaks(owner, caplog.text.encode()) == []


def test_an_echoed_password_is_hidden_in_its_escaped_form_too(sorter, proxy):
    sorter.configure(username="CORP\\pat", password='hun"ter2')
    proxy.on_command = lambda c: c.name == "LOGIN" and b"NO Wrong: " + c.arguments
    output = sorter.once(exit_code=1).output
    assert "Wrong" in output
    assert "ter2" not in output
