"""What happens in the demo. The mail is scripted, and every verdict is the daemon's own."""

import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from mailsorter.demo.kinds import KINDS
from mailsorter.demo.samples import Samples
from mailsorter.demo.screen import Screen
from mailsorter.demo.stage import JUNK, LATER, UNSURE, Stage
from mailsorter.errors import UsageError
from mailsorter.mail.folders import INBOX, USUAL_NAMES
from mailsorter.text import plural

Mail = Sequence[tuple[str, bytes]]  # each message, and the folder where it belongs

HOMES = {"receipt": "Receipts", "list": "Lists"}
HISTORY = ("personal", "pills", "receipt", "lottery", "work", "list", "phishing", "german",
           "russian", "newsletter", "chinese", "portuguese")  # fmt: skip
ARRIVALS = {
    "New mail arrives. Mail from people stays": ("personal", "work", "german"),
    "More of what Pat leaves unread goes to Later": ("offer", "offer", "offer"),
    "The first of anything stays, even from the same shop": ("failure", "code"),
    "Spam goes to Junk": ("pills", "phishing", "russian"),
    "What Pat files is filed": ("receipt", "list"),
}
# Each is a sender, the kinds of their two messages, and where Pat wants them.
DRAGS = {
    "One drag settles a sender: a seller who writes like a colleague": (
        "morgan@growthly.example", "webinar", "work", JUNK),
    "It works both ways: a newsletter that Pat wants to see": (
        "Fernhill Home <hello@fernhill.example>", "offer", "offer", INBOX),
}  # fmt: skip
CORPUS_HISTORY = 1000
CORPUS_ARRIVALS = 40
SECONDS_BETWEEN_DELIVERIES = 20


def play_made_up(stage: Stage, screen: Screen) -> None:
    samples = Samples()
    stage.create([*sorted(HOMES.values()), LATER])
    stage.fill([(INBOX, offer) for offer in samples.many("offer", 40)], read=False)
    _open(stage, screen, [(_home(kind), samples.make(kind)) for kind in HISTORY * 15])

    for heading, kinds in ARRIVALS.items():
        screen.heading(heading)
        for kind in kinds:
            screen.entry(stage.deliver(samples.make(kind)))

    for heading, (sender, first, second, home) in DRAGS.items():
        screen.heading(heading)
        _deliver_and_correct(stage, screen, home, samples.make(first, sender=sender))
        screen.entry(stage.deliver(samples.make(second, sender=sender)))

    screen.heading("The mailbox now")
    screen.folders(stage.counts())


def play_corpus(stage: Stage, screen: Screen, corpus: Mail) -> None:
    history, arrivals = _split(corpus)
    stage.create(sorted({folder for folder, _ in [*history, *arrivals]} - {JUNK}))
    _open(stage, screen, history)

    screen.heading("The mail that came next arrives, and Pat corrects each mistake")
    tally = Counter(
        _deliver_and_correct(stage, screen, home, message) == home for home, message in arrivals
    )
    screen.heading(f"{tally[True]} of {len(arrivals)} went to the right folder by themselves")
    screen.folders(stage.counts())


def point_onward(screen: Screen) -> None:
    screen.heading("Next")
    screen.facts({"play": f"{_command()} demo --keep", "set up": f"{_command()} init"})


def keep_running(stage: Stage, screen: Screen) -> None:
    screen.heading("Your turn: add this account to a mail client, and drag some mail")
    server, user = stage.server, stage.user
    screen.facts({
        "IMAP": f"{server.host} port {server.port}, no encryption",
        "SMTP": f"{server.host} port {server.smtp_port}, no encryption and no login",
        "address": user.address,
        "user": user.login,
        "password": user.password,
        "try": f"{_command()} log --config {stage.config_file}",
    })  # fmt: skip
    screen.note(f"Mail arrives every {SECONDS_BETWEEN_DELIVERIES} seconds. Ctrl-C ends the demo.")
    for message in _endless_mail():
        for _ in range(SECONDS_BETWEEN_DELIVERIES * 4):
            time.sleep(0.25)
            for entry in stage.news():
                screen.entry(entry)
        server.deliver(user, message)


def _open(stage: Stage, screen: Screen, history: Mail) -> None:
    screen.heading("This is Pat's mailbox, on an IMAP server that runs on this machine")
    stage.create([*sorted({folder for folder, _ in history} - {JUNK}), UNSURE, JUNK])
    stage.fill(history)
    screen.folders(stage.counts())
    screen.heading("The daemon starts, and learns from the folders as they are")
    screen.note(f"It has learned {plural(stage.start_daemon(), 'lesson')}.")


def _deliver_and_correct(stage: Stage, screen: Screen, home: str, message: bytes) -> str:
    """Returns the folder that the daemon chose."""
    screen.entry(verdict := stage.deliver(message))
    if verdict.folder != home:
        screen.drag(verdict.folder, home)
        screen.entry(stage.drag_newest(verdict.folder, home))
    return verdict.folder


def _split(corpus: Mail) -> tuple[Mail, Mail]:
    """From the middle, because a corpus often begins and ends with only one kind of mail."""
    # A drag to a folder such as Sent or Trash teaches nothing, so there would be nothing to show.
    left_out = {UNSURE.casefold(), *USUAL_NAMES}
    mail = [pair for pair in corpus if pair[0] == JUNK or pair[0].casefold() not in left_out]
    if not mail:
        raise UsageError("The corpus has no mail in INBOX, Junk or a folder of the owner's own.")
    now = len(mail) * 2 // 3
    return mail[max(now - CORPUS_HISTORY, 0) : now], mail[now : now + CORPUS_ARRIVALS]


def _command() -> str:
    """`make demo` does not put it on the PATH."""
    name = "mailsorter"
    return name if shutil.which(name) else str(Path(sys.executable).with_name(name))


def _home(kind: str) -> str:
    return JUNK if KINDS[kind].spam else HOMES.get(kind, INBOX)


def _endless_mail() -> Iterator[bytes]:
    return map(Samples(seed=1).make, cycle(KINDS))
