"""The password goes only to a server that has proved who it is."""

import pytest
import trustme

from tests.servers import on_dovecot

pytestmark = on_dovecot(tls=True)
both_kinds = pytest.mark.parametrize("security", ["tls", "starttls"])


def secure(sorter, server, security, **settings):
    port = server.tls_port if security == "tls" else server.port
    sorter.configure(security=security, port=port, **settings)


@both_kinds
def test_a_private_certificate_is_trusted_through_ca_file(server, trained, make, security):
    secure(trained, server, security, ca_file=str(server.ca_file))
    assert trained.sorts(make("pills")) == "Junk"


def test_idle_works_over_tls(server, owner, trained):
    secure(trained, server, "tls", ca_file=str(server.ca_file), poll_interval="1h")
    with trained.daemon() as daemon:
        for _ in range(2):
            daemon.junks(owner)


@both_kinds
@pytest.mark.parametrize("flaw", ["no ca_file", "another authority", "another name"])
def test_a_certificate_that_cannot_be_verified_is_refused(
    server, owner, sorter, tmp_path, security, flaw
):
    trustme.CA().cert_pem.write_to_path(other := tmp_path / "other.pem")
    settings = {
        "no ca_file": {},
        "another authority": {"ca_file": str(other)},
        "another name": {"ca_file": str(server.ca_file), "host": "127.1"},  # 127.0.0.1, misspelt
    }
    secure(sorter, server, security, **settings[flaw])
    owner.put_history(good=1, spam=1)
    assert "certificate" in sorter.once(exit_code=1).output
    assert sorter.lessons() == []


@pytest.mark.parametrize("hidden", [False, True], ids=["refused", "stripped"])
def test_a_failed_starttls_never_falls_back_to_plain_text(server, sorter, proxy, hidden):
    sorter.configure(security="starttls", ca_file=str(server.ca_file))
    proxy.on_command = lambda command: command.name == "STARTTLS" and b"NO Not now"
    if hidden:
        proxy.on_reply = lambda command, reply: reply.replace(b" STARTTLS", b"")
    assert "STARTTLS" in sorter.once(exit_code=1).output
    assert proxy.connections
    assert proxy.count("LOGIN", "AUTHENTICATE") == 0
