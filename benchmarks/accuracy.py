"""Mailsorter, its baselines and its peers, each on the same replay of the same corpora.

    python -m benchmarks.accuracy [--baselines] [--peers FOLDER] [--visits N] CORPUS...

The peers are Debian's bogofilter, crm114 and ifile. They start a process for each message, so
their scores are kept in FOLDER, and used again if they are there.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import accuracy_peers as peers
from mailsorter.cli.evaluate import say_details
from mailsorter.cli.output import say, say_table
from mailsorter.evaluate.account import JUNK, Judged
from mailsorter.evaluate.measures import measure, roca_percent
from mailsorter.evaluate.replay import MODELS, replay
from mailsorter.mail.files import read_corpus
from mailsorter.policy.case import Policy
from mailsorter.policy.verdict import Thresholds

CUTOFFS = {peers.bogofilter: peers.BOGOFILTER_CUTOFF, peers.crm114: peers.CRM114_CUTOFF}
SPAM_HEADINGS = ["corpus", "filter", "1-ROCA%", "good junked", "spam missed"]
FILING_HEADINGS = ["corpus", "filter", "best guess right", "filed", "filed right"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", metavar="CORPUS", nargs="+", type=Path)
    parser.add_argument("--baselines", action="store_true")
    parser.add_argument("--peers", metavar="FOLDER", type=Path)
    parser.add_argument("--visits", type=int, default=1, help="messages between the owner's visits")
    options = parser.parse_args()

    corpora = {path.name: read_corpus(path, sys.maxsize) for path in options.corpora}
    with_spam = {name for name, mail in corpora.items() if JUNK in dict(mail)}
    for names, headings, own_row, peer_rows in (
        (with_spam, SPAM_HEADINGS, spam_row, spam_peers),
        (corpora.keys() - with_spam, FILING_HEADINGS, filing_row, filing_peers),
    ):
        rows, pooled = [], []
        for name in sorted(names):
            for model in MODELS if options.baselines else ["bayes"]:
                judged = list(replay(corpora[name], Policy(), model, visits=options.visits))
                rows.append([name, model, *own_row(judged)])
                pooled += judged if model == "bayes" else []
            if options.peers:
                rows += ([name, *row] for row in peer_rows(corpora[name], options.peers / name))
        if rows:
            say_table(headings, [*rows, ["all", "bayes", *own_row(pooled)]])
            say_details(measure(pooled, Thresholds()))
            say()


def spam_row(judged: list[Judged]) -> list[object]:
    found = measure(judged, Thresholds())
    return [f"{found.roca_percent:.3f}", found.sorting.good_junked, found.sorting.spam_missed]


def filing_row(judged: list[Judged]) -> list[object]:
    found = measure(judged, Thresholds())
    shares = found.best_guess_right, found.sorting.share_filed, found.sorting.filed_right
    return ["-" if share is None else f"{share:.1%}" for share in shares]


def spam_peers(mail: peers.Mail, kept: Path) -> Iterator[list[object]]:
    for peer, cutoff in CUTOFFS.items():
        scored = list(zip(mail, answers_of(peer, mail, kept), strict=True))
        good = [score for (folder, _), score in scored if folder != JUNK]
        spam = [score for (folder, _), score in scored if folder == JUNK]
        mistakes = sum(score >= cutoff for score in good), sum(score < cutoff for score in spam)
        yield [peer.__name__, f"{roca_percent(good, spam):.3f}", *mistakes]


def filing_peers(mail: peers.Mail, kept: Path) -> Iterator[list[object]]:
    guesses = zip(mail, answers_of(peers.ifile, mail, kept), strict=True)
    right = f"{sum(folder == guess for (folder, _), guess in guesses) / len(mail):.1%}"
    yield ["ifile", right, "100.0%", right]  # It has no threshold.


def answers_of(peer, mail: peers.Mail, kept: Path) -> list:
    file = Path(f"{kept}.{peer.__name__}.json")
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as work:
            file.write_text(json.dumps(list(peer(mail, Path(work)))))
    return json.loads(file.read_text())


if __name__ == "__main__":
    main()
