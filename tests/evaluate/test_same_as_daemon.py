"""A replay is worth its figures only if it sorts as the daemon does."""

import json

import pytest

from mailsorter.evaluate.replay import replay
from mailsorter.policy.case import Policy
from mailsorter.policy.verdict import Thresholds
from tests.owner import header


def mixed_mail(make):
    """With a thread, and with mail that the models get wrong."""
    usual = {"work": "INBOX", "pills": "Junk", "receipt": "Receipts"}
    mail = [(folder, make(kind)) for _ in range(13) for kind, folder in usual.items()]
    cited = {"In-Reply-To": header(mail[-1][1], "Message-ID")}
    return [
        *mail,
        ("Receipts", make("work", headers=cited)),
        ("Junk", make("russian")),
        ("INBOX", make("pills", sender="chemist@home.example")),
        ("INBOX", make("pills", sender="chemist@home.example")),
        ("Junk", make("lottery")),
    ]


def test_a_replay_and_the_daemon_give_the_same_verdicts(owner, sorter, make, tmp_path):
    owner.create("Junk", "Receipts")
    sorter.configure(file_into=["Receipts"])
    sorter.once()
    mail, ends = [], []
    for folder, message in mixed_mail(make):
        ends.append(sorter.sorts(message))
        mail.append((folder, owner.stored(message).content))
        owner.read(message)
        if ends[-1] == folder:  # A replay learns at once what the daemon learns from silence.
            (file := tmp_path / "agreed.eml").write_bytes(mail[-1][1])
            sorter.command(
                "train", *(["--spam"] if folder == "Junk" else ["--folder", folder]), file
            )
        else:
            owner.drag(message, folder)
            sorter.once()

    judged = list(replay(mail, Policy()))
    assert [one.destination(Thresholds()) or "Unsure" for one in judged] == ends
    assert {"INBOX", "Junk", "Receipts"} <= set(ends)
    log = json.loads(sorter.command("log", "--all", "-n0", "--json").stdout)
    verdicts = sorted((entry for entry in log if entry["verdict"]), key=lambda entry: entry["id"])
    scores = [entry["spam_score"] for entry in verdicts]
    assert scores == pytest.approx([one.odds.spam for one in judged], abs=1e-3)
