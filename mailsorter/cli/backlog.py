"""What `run --once --backlog` says at its end."""

from collections import Counter
from pathlib import Path

from mailsorter.cli.output import say
from mailsorter.config.places import command_line
from mailsorter.sorting.backlog import Backlog, Pile
from mailsorter.text import plural

SENDERS = 40  # lines, shared among the folders
DOUBTED = 25  # lines at least, for the spam and the unknown folder each
FOLDERS = 15
WIDTH = 36  # characters of a sender, and twice as many of a subject


def say_piles(account: str, backlog: Backlog) -> None:
    """By folder and then by sender, on a screen or two however much mail there is."""
    groups: dict[tuple[str, bool], Counter[Pile]] = {}
    for pile, count in backlog.piles.items():
        groups.setdefault((pile.folder, pile.of_notices), Counter())[pile] = count
    largest = sorted(groups, key=lambda group: -groups[group].total())
    looked_at = plural(backlog.looked_at, "old message")
    say(f"{account}: of {looked_at} in the inbox, it would move {backlog.piles.total():,}.")
    for folder, of_notices in sorted(largest[:FOLDERS]):
        piles = groups[folder, of_notices]
        say()
        say(f"To {folder}, {plural(piles.total(), 'notice' if of_notices else 'message')}:")
        least = DOUBTED * any(pile.is_doubted for pile in piles)
        shown = piles.most_common(max(SENDERS // len(largest[:FOLDERS]), least))
        for pile, count in shown:
            sender, subject = pile.sender[:WIDTH], backlog.subjects[pile][: 2 * WIDTH]
            say(f'{count:7,}  {sender:{WIDTH}}  "{subject}"')
        if others := len(piles) - len(shown):
            rest = piles.total() - sum(count for _, count in shown)
            say(f"{rest:7,}  from {plural(others, 'other sender')}")
    if unlisted := sum(groups[group].total() for group in largest[FOLDERS:]):
        say()
        say(f"And {unlisted:,} more in smaller piles.")
    if backlog.piles:
        say()
        say("Add --verbose to see every message. To move them, run this again without --dry-run.")


def say_moved(account: str, backlog: Backlog, config_path: Path, *, name_it: bool) -> None:
    say(f"{account}: moved {plural(backlog.moved.total(), 'old message')} out of the inbox.")
    for folder, count in backlog.moved.most_common():
        say(f"{count:7,}  to {folder}")
    if not backlog.moved:
        say("It leaves flagged mail alone, and what you or `undo` have put in the inbox.")
    else:
        options = ["--backlog", str(backlog.number), "--yes", *["--account", account] * name_it]
        say("To put them all back:")
        say(f"  {command_line(config_path, 'undo', *options)}")
