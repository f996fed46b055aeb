"""`mailsorter demo` shows what it says that it shows."""

import imaplib
import mailbox
import os
import re
import subprocess
import sys

from mailsorter.demo.samples import Samples
from tests.waiting import wait_until

DEMO = [sys.executable, "-m", "mailsorter", "demo"]


def folders_in(text):
    return re.findall(r"^  (INBOX|Later|Junk|Unsure|Receipts|Lists) .*@", text, re.MULTILINE)


def test_mail_is_sorted_and_each_drag_changes_the_next_verdict(tmp_path):
    shown = subprocess.check_output(DEMO, text=True, env=os.environ | {"TMPDIR": str(tmp_path)})
    people, bulk, code, spam, filed, seller, newsletter = shown.split("\n\n")[2:9]
    assert folders_in(people + code) == ["INBOX"] * 5
    assert folders_in(bulk) == ["Later"] * 3
    assert folders_in(spam) == ["Junk"] * 3
    assert folders_in(filed) == ["Receipts", "Lists"]
    assert folders_in(seller) == ["INBOX", "Junk"]
    assert folders_in(newsletter) == ["Later", "INBOX"]
    assert list(tmp_path.iterdir()) == []


def test_a_corpus_is_played_and_kept_running_for_a_mail_client(tmp_path):
    samples = Samples()
    good, spam = (mailbox.mbox(tmp_path / f"{name}.mbox") for name in ("INBOX", "Junk"))
    for minute in range(24):
        start = f"From - Mon Jan  1 00:{minute:02}:00 2024\n".encode()
        good.add(start + samples.make("work", subject="[red]Rota\x1b[2J"))
        spam.add(start + samples.make("pills"))
    good.close()
    spam.close()
    (tmp_path / "Trash.mbox").write_bytes(start + samples.make("work"))  # It is left out.

    screen = tmp_path / "screen"
    with screen.open("wb") as output:
        demo = subprocess.Popen([*DEMO, "--keep", "--corpus", tmp_path], stdout=output)
    try:
        shown = wait_until(lambda: "Ctrl-C" in screen.read_text() and screen.read_text())
        assert "16 of 16 went to the right folder" in shown
        assert r"[red]Rota\x1b" in shown
        host, port = re.search(r"IMAP +(\S+) port (\d+)", shown).groups()
        with imaplib.IMAP4(host, int(port)) as client:
            client.login(*re.search(r"user +(\S+)\n +password +(\S+)", shown).groups())
            client.select("INBOX")
            client.uid("MOVE", "*", "Junk")
        wait_until(lambda: "learned" in screen.read_text().removeprefix(shown))
    finally:
        demo.terminate()
    assert demo.wait(timeout=60) == 0
