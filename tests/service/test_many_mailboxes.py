"""The recipe in docs/many-mailboxes.md, on a Dovecot with a master user."""

import re
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import yaml

from tests.owner import Owner
from tests.servers import Dovecot

PAGE = Path(__file__).parents[2] / "docs/many-mailboxes.md"


@pytest.fixture(scope="module")
def server():
    with Dovecot(master_password="master's own") as server:
        yield server


@pytest.fixture
def owners(server, sorter, proxy):
    """The users that the page's config names. Only its address and its polls are changed."""
    config = yaml.safe_load(re.search(r"(?s)```yaml\n(.*?)```", PAGE.read_text())[1])
    config["defaults"] |= {"port": proxy.port, "poll_interval": 0.3}
    sorter.config_file.write_text(yaml.safe_dump(config | {"state_dir": "state"}))
    (sorter.folder / config["defaults"]["password_file"]).write_text("master's own\n")
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(closing(Owner(server, server.add_user(name))))
            for name in config["accounts"]
        }


def test_a_starter_set_sorts_from_the_first_message_and_each_user_teaches_their_own(
    owners, sorter, proxy, tmp_path
):
    ana, ben = owners["ana"], owners["ben"]
    for label, messages in ("good", ana.samples.good(42)), ("spam", ana.samples.spam(30)):
        (folder := tmp_path / label).mkdir()
        for number, message in enumerate(messages):
            (folder / f"{number}.eml").write_bytes(message)
        for name in owners:
            sorter.command("train", "--account", name, f"--{label}", folder)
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
