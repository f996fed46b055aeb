"""The recipe in docs/many-mailboxes.md, on a Dovecot with a master user."""

import json
import pwd
import re
import subprocess
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import yaml
from imapclient import IMAPClient
from imapclient.exceptions import LoginError

from tests.owner import Owner, ago
from tests.servers import Dovecot
from tests.waiting import wait_until

PAGE = Path(__file__).parents[2] / "docs/many-mailboxes.md"
MASTER = "master's own"


@pytest.fixture(scope="module")
def server():
    with Dovecot(master_password=MASTER) as server:
        yield server


class Administrator:
    def __init__(self, server, stack):
        self._server, self._stack = server, stack

    def add(self, name):
        return self._stack.enter_context(closing(Owner(self._server, self._server.add_user(name))))

    def remove(self, owner):
        self._server.remove_user(owner.user)

    def replace(self, owner):
        """Give the name to somebody else."""
        wait_for_a_new_uidvalidity(owner)
        self.remove(owner)
        return self.add(owner.user.login)


def uidvalidity_of(owner):
    return owner.imap.select_folder("INBOX")[b"UIDVALIDITY"]


def wait_for_a_new_uidvalidity(owner):
    """Dovecot takes it from the clock, and runs ahead when it makes several in a second."""
    taken = uidvalidity_of(owner)
    wait_until(lambda: time.time() > taken + 1)


@pytest.fixture
def admin(server, sorter, proxy):
    """The page's config is in force. Only its address, its polls and doveadm's path are changed."""
    server.reset()
    config = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", PAGE.read_text())[1])
    config["defaults"] |= {"port": proxy.port, "poll_interval": 0.3}
    config |= {"state_dir": "state", "accounts_command": f"{server.doveadm} user '*'"}
    sorter.config_file.write_text(yaml.safe_dump(config))
    (sorter.folder / config["defaults"]["password_file"]).write_text(f"{MASTER}\n")
    with ExitStack() as stack:
        yield Administrator(server, stack)


def wait_for_names(sorter, *names):
    """Dovecot reads its list of users again only once a second."""

    def named():
        return json.loads(sorter.command("status", "--json", exit_code=None).stdout or "{}")

    wait_until(lambda: named().keys() == set(names))


def test_a_starter_set_sorts_from_the_first_message_and_each_user_teaches_their_own(
    admin, sorter, proxy, tmp_path
):
    ana, ben = admin.add("ana"), admin.add("ben")
    wait_for_names(sorter, "ana", "ben")
    for label, messages in ("good", ana.samples.good(42)), ("spam", ana.samples.spam(30)):
        (folder := tmp_path / label).mkdir()
        for number, message in enumerate(messages):
            (folder / f"{number}.eml").write_bytes(message)
        sorter.command("train", "--all", f"--{label}", folder)
    sorter.once()

    def deliver_to_both():
        offer = ana.samples.make("pills", sender="offers@pills.example")
        ana.deliver(offer)
        ben.deliver(offer)
        return offer

    with sorter.daemon() as daemon:
        first = deliver_to_both()
        daemon.wait_until(lambda: ana.where(first) == ben.where(first) == "Junk")
        ana.drag(first, "INBOX")
        daemon.wait_until(lambda: sorter.lessons("ana", source="drag"))
        daemon.wait_until(lambda: proxy.open_connections == 0)
    assert proxy.count("IDLE") == 0

    second = deliver_to_both()
    sorter.once()
    assert ana.where(second) in ("INBOX", "Unsure")
    assert ben.where(second) == "Junk"


def test_users_come_and_go_with_no_edit_and_no_restart(admin, sorter, proxy):
    def logins_as(name):
        return sum(f"{name}*master".encode() in command.arguments for command in proxy.commands)

    admin.add("ana")
    with sorter.daemon() as daemon:
        daemon.wait_until(lambda: logins_as("ana"))
        ben = admin.add("ben")
        ben.put_history()
        daemon.wait_until(lambda: "ben: learned history" in daemon.log())
        sorter.command("retrain", "--account", "ben")  # Its first run may have met half of it.
        daemon.junks(ben)

        admin.remove(ben)
        daemon.wait_until(lambda: "ben: dropped" in daemon.log())
        before, enough = logins_as("ben"), logins_as("ana") + 4
        daemon.wait_until(lambda: logins_as("ana") >= enough)
        assert logins_as("ben") <= before + 1  # One may have been under way.
    assert (sorter.state_dir / "ben.sqlite3").exists()


def test_the_master_cannot_log_in_as_a_user_who_does_not_exist(server):
    for version in "2.3", "2.4":
        tested = Path(__file__).parents[1] / f"servers/configs/dovecot-{version}.conf"
        assert "master = yes\n  result_success = continue\n" in tested.read_text()
    assert "master = yes\n  result_success = continue\n" in PAGE.read_text()
    with IMAPClient(server.host, server.port, ssl=False) as client, pytest.raises(LoginError):
        client.login("nobody-here*master", MASTER)


class StockDovecot(Dovecot):
    """Its users are the system's, as in Debian's config, and it has the page's lines for that."""

    def _write_configs(self, **options):
        super()._write_configs(**options)
        config, page = (self.folder / "dovecot.conf").read_text(), PAGE.read_text()
        is_new = "dovecot_config_version" in config
        recipe = re.search(rf"(?s)For Dovecot {2.4 if is_new else 2.3}:\s+```(.*?)```", page)[1]
        recipe = recipe.replace("/etc/dovecot", str(self.folder))
        recipe = recipe.replace("user = mailsorter", f"user = {self.system_user.pw_name}")
        recipe += re.search(r"(?s)first_valid_uid.*?(?=```)", page)[0]
        recipe += "userdb passwd {\n}\n" if is_new else "userdb {\n  driver = passwd\n}\n"
        recipe += f"service auth-worker {{\n  user = {self.system_user.pw_name}\n}}\n"
        self._write("masters", f"master:{{PLAIN}}{MASTER}\n")
        self._write("dovecot.conf", re.sub(r"(?ms)^userdb.*?^}\n", "", config) + recipe)


def test_dovecot_takes_the_pages_lines_and_then_lists_no_system_user():
    config = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", PAGE.read_text())[1])
    with StockDovecot() as stock:
        doveadm = stock.doveadm.partition(" -c ")[0]
        command = config["accounts_command"].replace("/run/dovecot", f"{stock.folder}/run")
        listed = subprocess.check_output(command.replace("doveadm", doveadm), shell=True, text=True)
    people = {user.pw_name for user in pwd.getpwall() if 1000 <= user.pw_uid <= 60000}
    assert set(listed.split()) <= people


@pytest.fixture
def ana(admin, sorter):
    """A user for whom it has learned and moved mail."""
    ana = admin.add("ana")
    ana.put_history()
    wait_for_names(sorter, "ana")
    sorter.once()
    ana.receive("pills", subject="Ana's own")
    sorter.once()
    assert "Ana's own" in sorter.command("log").stdout
    return ana


@pytest.mark.parametrize("command", [("run", "--once"), ("retrain",)])
def test_a_new_user_with_an_old_name_inherits_nothing(admin, ana, sorter, command):
    hers = {lesson.key for lesson in sorter.lessons("ana")}
    admin.replace(ana).receive("work")
    wait_for_names(sorter, "ana")
    sorter.command(*command)
    assert hers and hers.isdisjoint(lesson.key for lesson in sorter.lessons("ana"))
    assert "Ana's own" not in sorter.command("log", "--all").stdout


@pytest.mark.parametrize("stamp", [b"", b"Received: by mx.example.org\r\n"], ids=["plain", "saved"])
@pytest.mark.parametrize("fate", ["kept", "deleted"])
def test_the_same_welcome_passes_nothing_on_and_a_small_mailbox_can_be_renumbered(
    admin, sorter, stamp, fate
):
    ana = admin.add("ana")
    welcomes, date = [stamp + one for one in ana.samples.many("work", 3)], ago(days=9)
    ana.put("INBOX", *welcomes, date=date)
    wait_for_names(sorter, "ana")
    sorter.once()
    own = ana.receive("personal", subject="Ana's own")
    sorter.once()
    wait_for_a_new_uidvalidity(ana)
    ana.renumber("INBOX")
    sorter.once()
    assert "Ana's own" in sorter.command("log", "--all").stdout

    if fate == "deleted":
        ana.delete(own)
        sorter.once()
    # Only a welcome with the same Received and the same date passes for a delivery.
    admin.replace(ana).put("INBOX", *welcomes, date=None if stamp and fate == "deleted" else date)
    wait_for_names(sorter, "ana")
    sorter.once()
    assert "Ana's own" not in sorter.command("log", "--all").stdout


def test_nor_does_one_whose_inbox_has_the_same_uidvalidity(server, admin, ana, sorter):
    hers = uidvalidity_of(ana)
    successor = admin.replace(ana)
    wait_for_names(sorter, "ana")
    update = f"{server.doveadm} mailbox update -u ana --uid-validity {hers} INBOX"
    subprocess.run(update, shell=True, check=True)
    assert uidvalidity_of(successor) == hers
    assert "another mailbox" in sorter.once().output
    assert sorter.lessons("ana") == []
    assert "another mailbox" not in sorter.once().output


def test_the_same_mail_under_new_numbers_is_the_same_user(ana, sorter):
    ana.renumber("INBOX")
    sorter.once()
    assert "Ana's own" in sorter.command("log").stdout


def test_a_mailbox_that_was_away_gets_its_store_back(server, ana, sorter):
    home, away = server.folder / "mail/ana", server.folder / "mail/unmounted"
    lessons = sorter.lessons("ana")
    wait_for_a_new_uidvalidity(ana)
    home.rename(away)
    assert "another mailbox" in sorter.once().output
    assert sorter.lessons("ana") == []

    home.rename(server.folder / "mail/stand-in")
    away.rename(home)
    sorter.once()
    assert sorter.lessons("ana") == lessons
