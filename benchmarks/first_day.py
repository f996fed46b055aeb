"""How the 500 messages after a first run are sorted on Dovecot, with four kinds of history."""

from collections import Counter
from contextlib import chdir, closing
from datetime import timedelta
from itertools import chain

from benchmarks import rig
from benchmarks.files import write_mboxes
from tests.owner import Owner, ago
from tests.sorter import Sorter


def stamped(raw, spam):
    """As a provider's filter leaves it."""
    status = b"Yes" if spam else b"No"
    stamps = b"X-Spam-Status: %s\r\nX-Acme-Verdict: %s\r\n" % (status, status)
    return stamps + (raw.replace(b"\nSubject: ", b"\nSubject: [SPAM] ", 1) if spam else raw)


def try_out(server, folder, history, new, kind):
    with closing(Owner(server)) as owner:
        sorter, start = Sorter(folder / kind, owner), ago(days=10)
        if kind == "by train":
            with chdir(sorter.folder):
                write_mboxes(history)
            for label in ("good", "spam"):
                sorter.command("train", f"--{label}", sorter.folder / label)
        else:
            for number, (spam, raw) in enumerate(history):
                raw = rig.delivered(stamped(raw, spam) if kind == "stamped" else raw)
                date = start + timedelta(minutes=0 if kind == "one date" else number)
                owner.imap.append("Junk" if spam else "INBOX", raw, ["\\Seen"], date)
        before = owner.snapshot()
        sorter.once()
        assert owner.snapshot() == before, "the first run changed the mailbox"

        truth = {rig.delivered(stamped(r, False) if kind == "stamped" else r): s for s, r in new}
        rig.fill(owner, "INBOX", truth, len(truth), read=False)
        before = owner.snapshot()
        sorter.once()
        after = owner.snapshot()
        assert Counter(chain(*before.values())) == Counter(chain(*after.values()))
        assert (sorter.learns(), owner.snapshot()) == ([], after), "the second pass did something"
    for spam in (True, False):
        found = {f: sum(truth.get(m.content) is spam for m in mail) for f, mail in after.items()}
        print(f"{kind}, {'spam' if spam else 'good'}: {found}", flush=True)


def main():
    asked = rig.arguments(__doc__, start=2900)
    mail = rig.corpus_mail(asked.corpus)[asked.start :]
    with rig.dovecot() as (server, folder):
        for kind in ("dated", "one date", "by train", "stamped"):
            try_out(server, folder, mail[:1500], mail[1500:2000], kind)


if __name__ == "__main__":
    main()
