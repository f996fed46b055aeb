"""What a stranger writes in a subject stays text wherever it is shown."""

import os
import pty
import subprocess
from contextlib import suppress
from email import message_from_bytes, policy
from html.parser import HTMLParser

import pytest

from tests.sorter import OUT_OF_REACH

SUBJECT = '=1+1 <script>x</script> "><img src=x> [bold red]y[/] {{ 7*7 }} \x1b[2J\x9b \u202ez é'
SHOWN = r'=1+1 <script>x</script> "><img src=x> [bold red]y[/] {{ 7*7 }} \x1b[2J\x9b \u202ez é'


@pytest.fixture
def spam(make):
    return make("pills", subject=SUBJECT)


def is_text(output):
    return SHOWN in output and all(line.isprintable() for line in output.split("\n"))


def test_in_what_commands_print(owner, trained, spam, ask):
    def printed(*call):
        return trained.command(*call).output

    owner.deliver(spam)
    assert is_text(printed("run", "--once"))
    assert is_text(printed("log"))
    assert is_text(printed("explain", "<script>"))
    assert is_text(printed("undo", "--since", "1h", "--yes"))
    owner.drag(spam, "Junk")
    trained.once()
    assert is_text(printed("forget", "<script>"))
    assert trained.command("log", "--json").stdout.isascii()
    assert ask("log")[-1]["subject"] == SUBJECT


def test_on_a_terminal_beside_a_progress_bar(owner, trained, spam):
    owner.deliver(spam)
    screen, terminal = pty.openpty()
    with subprocess.Popen(trained.call("run", "--once"), stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert SHOWN.encode() in shown
    assert b"\x1b[2J" not in shown


def test_in_the_report(trained, spam):
    trained.puts_in("Junk", spam)
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.handle_data = texts.append
    parser.feed(trained.command("report", "--output", "-").stdout)
    assert is_text("".join(texts))
    assert not tags & {"script", "img"}


def test_in_the_digest(owner, trained, spam):
    trained.configure(thresholds={"spam": OUT_OF_REACH}, digest="daily")
    trained.puts_in("Unsure", spam)
    digest = message_from_bytes(owner.snapshot()["INBOX"][-1].content, policy=policy.default)
    assert digest.get_content_type() == "text/plain"
    assert is_text(digest.get_content().replace("\r\n", "\n"))
