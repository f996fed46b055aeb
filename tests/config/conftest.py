from textwrap import dedent

import pytest

from mailsorter import config
from mailsorter.errors import UsageError

LOGIN = {"host": "imap.example.org", "username": "pat", "password": "hunter2"}


class ConfigFile:
    def __init__(self, path):
        self.path = path

    def load(self, text):
        self.path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return config.load(self.path)

    def account(self, **typed):
        """An account with these values as they would be typed. None leaves a key out."""
        lines = [
            f"    {key}: {text}\n" for key, text in (LOGIN | typed).items() if text is not None
        ]
        return self.load("accounts:\n  pat:\n" + "".join(lines)).accounts["pat"]

    def mistakes(self, text=None, **typed):
        """Each as `line: keys: advice`."""
        with pytest.raises(UsageError) as caught:
            self.account(**typed) if text is None else self.load(text)
        lines = str(caught.value).splitlines()
        return [line.removeprefix(f"{self.path}:") for line in lines if str(self.path) in line]


@pytest.fixture
def file(tmp_path):
    return ConfigFile(tmp_path / "config.yaml")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in "XDG_CONFIG_HOME", "XDG_STATE_HOME", "STATE_DIRECTORY", "MAILSORTER_CONFIG":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return tmp_path / "home"
