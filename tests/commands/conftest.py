import json

import pytest

from tests.owner import header


@pytest.fixture
def ask(sorter):
    """`ask("status")` runs a command with --json, and returns what it printed."""

    def ask(name, *arguments, **options):
        return json.loads(sorter.command(name, "--json", *arguments, **options).stdout)

    return ask


@pytest.fixture
def number_of(ask):
    """The number of a message's first entry in the log."""
    return lambda message: ask("log", "--all", "--subject", header(message, "Subject"))[0]["id"]


@pytest.fixture
def save(tmp_path):
    """`save("a.eml", message)` writes a file, and a name that ends in .mbox takes many."""

    def save(name, *messages):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".mbox":
            start = b"From someone Mon Jan  1 00:00:00 2024\n"
            messages = [start + message.replace(b"\r\n", b"\n") + b"\n" for message in messages]
        path.write_bytes(b"".join(messages))
        return path

    return save
