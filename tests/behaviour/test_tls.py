"""The password goes only to a server that has proved who it is."""

from contextlib import closing

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.owner import Owner, ago
from tests.servers import Dovecot, on_dovecot
from tests.sorter import Sorter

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


def test_an_authority_without_key_usage_is_trusted(tmp_path, sorter):
    """Plain `openssl req -x509` makes such a one, and Python's strict check refuses it."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=plain")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, ago(days=1), ago(days=-1))
    builder = builder.add_extension(x509.BasicConstraints(True, None), critical=True)
    builder = builder.add_extension(
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False
    )
    authority = trustme.CA.from_pem(
        builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM),
        key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()),
    )
    with Dovecot(tls=authority) as server, closing(Owner(server)) as owner:
        sorter = Sorter(tmp_path / "plain", owner)
        secure(sorter, server, "tls", ca_file=str(server.ca_file))
        assert "logged in" in sorter.command("check").output
