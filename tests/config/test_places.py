"""Which config, which state and which account a command uses."""

from pathlib import Path

import pytest

from mailsorter.cli.options import chosen_account, chosen_accounts
from mailsorter.config import find, load, places
from mailsorter.config.loading import parse
from mailsorter.errors import UsageError

TWO_ACCOUNTS = b"defaults: {host: a, username: b, password: c}\naccounts: {home: , work: }"


def test_the_order_in_which_a_config_is_looked_for(tmp_path, home, monkeypatch):
    monkeypatch.setattr(places, "SYSTEM_CONFIG", tmp_path / "etc/config.yaml")
    with pytest.raises(UsageError, match="mailsorter init"):
        find(None)
    for path in places.SYSTEM_CONFIG, home / ".config/mailsorter/config.yaml":
        path.parent.mkdir(parents=True)
        path.touch()
        assert find(None) == path
    monkeypatch.setenv("MAILSORTER_CONFIG", "~/named.yaml")
    assert find(None) == home / "named.yaml"
    assert find(tmp_path / "given.yaml") == tmp_path / "given.yaml"


def test_a_missing_config_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"gone\.yaml: No such file"):
        load(tmp_path / "gone.yaml")


@pytest.mark.parametrize(
    ("config", "variables", "state"),
    [
        ("/etc/mailsorter/config.yaml", {}, "/var/lib/mailsorter"),
        ("/etc/mailsorter/east.yaml", {}, "/var/lib/mailsorter-east"),
        ("/srv/config.yaml", {"XDG_STATE_HOME": "/xdg"}, "/xdg/mailsorter"),
        ("/etc/mailsorter/config.yaml", {"STATE_DIRECTORY": "/one:/two"}, "/one"),
    ],
)
def test_the_default_state_folder(monkeypatch, config, variables, state):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert parse(TWO_ACCOUNTS, Path(config)).accounts["home"].state_dir == Path(state)


def test_choosing_among_accounts(file):
    file.load(TWO_ACCOUNTS)
    assert [account.name for account in chosen_accounts(file.path, None)] == ["home", "work"]
    assert chosen_account(file.path, "work").name == "work"
    with pytest.raises(UsageError, match="--account: home, work"):
        chosen_account(file.path, None)
    with pytest.raises(UsageError, match="Did you mean work"):
        chosen_account(file.path, "wrok")
