"""Where the daemon puts services' notices, with `bulk_folder` on.

The first corpus has Urgent.mbox (notices that cannot wait), Record.mbox (receipts), Social.mbox
(likes and digests) and Earlier.mbox (more of the same, with other values). The second gives the
history of `first_day`, so that the spam model is at work.

    python -m benchmarks.notices services-a today-a --spam 200 900
"""

import argparse
import re
from contextlib import closing
from itertools import batched
from pathlib import Path

from benchmarks import rig
from benchmarks.first_day import LATER, Message, folders_after, put_history, say_results, split
from mailsorter.mail.files import read_corpus
from mailsorter.mail.headers import Headers
from tests.owner import Owner
from tests.sorter import Sorter

LABEL = re.compile(rb"^X-(Service|Kind|Language|Template):.*\n", re.I | re.M)
JUNKED_ONE_IN = 20  # of the social notices, each in a mailbox of its own
DRAGS_AT_ONCE = 10  # Many more between two passes would be taken for tidying.


def read_notices(corpus):
    """Each without its labels, and with the sender and template that they gave."""
    return {
        Message(kind, rig.delivered(LABEL.sub(b"", raw))): (one.sender, one.text("x-template"))
        for kind, raw in read_corpus(corpus, 1 << 30)
        for one in [Headers(raw)]
    }


def of_kinds(notices, *kinds):
    return [one for one in notices if one.kind in kinds]


def sort_after(title, history, new, **settings):
    with rig.dovecot() as (server, folder):
        found = folders_after(server, folder, history, new, {"bulk_folder": LATER, **settings})
    say_results(title, new, {"mailsorter": [found[one.raw] for one in new]})


def after_one_drag(notices):
    """One message of each social template is dragged. Only its sender's other mail is counted."""
    templates = {notices[one] for one in of_kinds(notices, "Social")}
    dragged = {
        notices[one]: one for one in of_kinds(notices, "Earlier") if notices[one] in templates
    }
    senders = {sender for sender, _ in dragged}
    new = [one for one in of_kinds(notices, "Social", "Urgent") if notices[one][0] in senders]
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner:
        sorter = Sorter(folder, owner, bulk_folder=LATER)
        rig.fill(owner, "INBOX", [one.raw for one in dragged.values()], len(dragged))
        sorter.once()
        owner.imap.select_folder("INBOX")
        for uids in batched(owner.imap.search(), DRAGS_AT_ONCE):
            owner.imap.move(uids, LATER)
            sorter.once()
        rig.fill(owner, "INBOX", [one.raw for one in new], len(new), read=False)
        sorter.once()
        found = {one.content: name for name, mail in owner.snapshot().items() for one in mail}
    say_results("After one drag", new, {"mailsorter": [found[one.raw] for one in new]})


def after_junking_one(notices, history):
    """What the spam model makes of other senders' notices, once it has learned one as spam."""
    new = of_kinds(notices, "Urgent")
    for junked in of_kinds(notices, "Social")[::JUNKED_ONE_IN]:
        others = [one for one in new if notices[one][0] != notices[junked][0]]
        with rig.dovecot() as (server, folder), closing(Owner(server)) as owner:
            sorter = Sorter(folder, owner)
            put_history(owner, [*history, junked._replace(read=True)])
            sorter.once()
            owner.drag(junked.raw, "Junk")
            rig.fill(owner, "INBOX", [one.raw for one in others], len(others), read=False)
            sorter.once()
            found = {one.content: name for name, mail in owner.snapshot().items() for one in mail}
        yield from ((one, found[one.raw]) for one in others)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("notices", type=Path)
    parser.add_argument("history", type=Path)
    parser.add_argument("--spam", metavar="N", type=int, nargs="*", default=[200])
    asked = parser.parse_args()
    notices = read_notices(asked.notices)

    for in_junk in asked.spam:
        history, _ = split(asked.history, in_junk, None)
        title = f"First sight, with {in_junk} spams in Junk"
        sort_after(title, history, of_kinds(notices, "Urgent", "Record"))
        others, folders = zip(*after_junking_one(notices, history), strict=True)
        say_results("After junking another sender's notice", others, {"mailsorter": folders})
    title = "First sight, with `bulk_takes: mailings`"
    sort_after(title, [], of_kinds(notices, "Urgent", "Record"), bulk_takes="mailings")
    new = [
        one._replace(kind="Urgent, with six digits") if has_six_digits(one) else one
        for one in of_kinds(notices, "Social", "Urgent")
    ]
    sort_after("Among ignored", of_kinds(notices, "Earlier"), new)
    after_one_drag(notices)


def has_six_digits(message):
    """This is looser than the daemon's own test for a code, and does not rely on it."""
    return message.kind == "Urgent" and re.search(rb"[\s>]\d{6}[\s<.]", message.raw)


if __name__ == "__main__":
    main()
