"""The servers and the owner's client do what the other tests take for granted."""

import ssl

import pytest
from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from mailsorter.demo.kinds import KINDS
from mailsorter.demo.samples import Samples
from tests.owner import DRAG_STYLES, Owner, header
from tests.servers import Dovecot, Pymap, on_dovecot, on_every_server
from tests.servers.greenmail import RunningGreenMail


def test_samples_are_seeded_and_never_share_a_message_id():
    first, again = ([Samples(3).many(kind, 20) for kind in KINDS] for _ in range(2))
    assert first == again
    samples = Samples()
    assert len({header(m, "Message-ID") for m in samples.good(100) + samples.spam(100)}) == 200


@on_every_server
@pytest.mark.parametrize("style", DRAG_STYLES)
def test_a_drag_keeps_bytes_flags_and_date(owner, style):
    message = owner.receive("russian")
    owner.flag(message)
    before = owner.stored(message)
    owner.drag(message, "Lists/Old", style)
    assert owner.where(message) == "Lists/Old"
    assert owner.stored(message) == before


@on_every_server
def test_two_deliveries_of_one_message_differ(owner):
    owner.deliver(owner.receive("work"))
    first, second = owner.snapshot()["INBOX"]
    assert first.content != second.content


@pytest.mark.parametrize("folder", ["INBOX", "Taxes"])
def test_renumbering_keeps_the_mail_under_a_new_uidvalidity(owner, folder):
    owner.put(folder, *owner.samples.good(2))
    mail, numbering = owner.snapshot()[folder], owner.imap.folder_status(folder, "UIDVALIDITY")
    owner.renumber(folder)
    assert owner.imap.folder_status(folder, "UIDVALIDITY") != numbering
    assert owner.snapshot()[folder] == mail[::-1]


@pytest.mark.parametrize("kind", [Dovecot, Pymap])
def test_reset_removes_all_mail(kind):
    with kind() as server:
        Owner(server, server.add_user("pat")).receive("work")
        server.reset()
        assert Owner(server, server.add_user("pat")).snapshot() == {}


def test_a_restart_keeps_the_mail_and_drops_connections():
    with Dovecot() as server:
        owner = Owner(server)
        message = owner.receive("work")
        server.restart()
        with pytest.raises((OSError, IMAPClient.AbortError)):
            owner.imap.noop()
        owner.connect()
        assert owner.where(message) == "INBOX"


def test_a_running_greenmail_is_found_by_environment_variables(server):
    environment = {
        "GREENMAIL_HOST": server.host,
        "GREENMAIL_IMAP_PORT": str(server.port),
        "GREENMAIL_SMTP_PORT": str(server.smtp_port),
    }
    with RunningGreenMail(environment) as running:
        owner = Owner(running, running.add_user(server.add_user().login))
        assert owner.where(owner.receive("work")) == "INBOX"
        running.reset()
        assert owner.snapshot() == {}


@on_dovecot(tls=True, master_password="boss")
def test_a_master_user_logs_in_over_tls(server, owner):
    context = ssl.create_default_context(cafile=server.ca_file)
    with IMAPClient(server.host, server.tls_port, ssl_context=context) as imap:
        with pytest.raises(LoginError):
            imap.login(owner.user.login, "boss")
        imap.login(f"{owner.user.login}*master", "boss")
