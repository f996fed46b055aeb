"""What a digest says. It is laid out for a phone: short lines, no columns, and a bounded length."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mailsorter.text import plural, printable

LISTED = 50  # messages, in each list of mail to look at
SENDERS = 60  # in all the folders that mail was put away in
SUBJECTS = 3  # for each sender
FOLDERS = 20
WIDEST = 100  # characters of a subject or a sender


class Item(NamedTuple):
    folder: str
    sender: str
    subject: str


class FoldersInUse(NamedTuple):
    spam: Sequence[str]
    unknown: Sequence[str]
    bulk: Sequence[str]
    filed: Sequence[str]


class Contents(NamedTuple):
    """Each has the newest first."""

    unknown: Sequence[Item]
    doubtful: Sequence[Item]  # junked, although it looks good
    put_away: Sequence[Item]  # moved to the bulk folder, or filed
    introduction: FoldersInUse | None = None  # only in the first digest


def subject_of(contents: Contents) -> str:
    counts = {
        "to look at": len(contents.unknown) + len(contents.doubtful),
        "put away": len(contents.put_away),
    }
    parts = (f"{plural(count, 'message')} {what}" for what, count in counts.items() if count)
    return f"mailsorter digest: {', '.join(parts) or 'how your mail is now sorted'}"


def text_of(contents: Contents) -> str:
    lines = [
        *(_introduction(contents.introduction) if contents.introduction else []),
        *_to_look_at("Waiting for you", contents.unknown),
        *_to_look_at("Junked, but looks good", contents.doubtful),
        *_put_away(contents.put_away),
        "To teach mailsorter, drag good mail to the inbox and spam to the spam folder.",
    ]
    return "\n".join(map(printable, lines))


def _introduction(folders: FoldersInUse) -> list[str]:
    """For an owner who has only a mail client, and may not have asked for any of this."""
    meanings = [
        (folders.spam, "spam."),
        (folders.unknown, "mail that may be spam. Look in now and then."),
        (folders.bulk, "more of what you leave unread. The first of anything stays in the inbox."),
        (folders.filed[:FOLDERS], "mail like what you have filed there."),
    ]
    lines = ["mailsorter now sorts your new mail. It never deletes any.", ""]
    lines += (f"{', '.join(paths)}: {meaning}" for paths, meaning in meanings if paths)
    lines += [
        "",
        "Drag a message to where it belongs, and the next like it from that sender follows.",
    ]
    if optional := [*folders.unknown, *folders.bulk]:
        lines.append(
            f"To stop the use of {' or '.join(optional)}, take out what you want to keep and "
            "delete the folder. Such mail then stays in the inbox."
        )
    return [*lines, ""]


def _to_look_at(title: str, items: Sequence[Item]) -> list[str]:
    if not items:
        return []
    lines = [f"{title}, in {' and '.join(sorted({item.folder for item in items}))}:", ""]
    for item in items[:LISTED]:
        lines += [_subject_line(item.subject), f"    from {_short(item.sender or 'no sender')}"]
    if items[LISTED:]:
        lines.append(f"  and {len(items) - LISTED:,} more")
    return [*lines, ""]


def _put_away(items: Sequence[Item]) -> list[str]:
    """The smallest folder comes first, so that the room it does not need goes to the others."""
    sizes = Counter(item.folder for item in items)
    folders = [folder for folder, _ in sizes.most_common(FOLDERS)]
    lines, room = [], SENDERS
    for still_to_come, folder in reversed(list(enumerate(folders, 1))):
        senders = _by_sender([item for item in items if item.folder == folder])
        shown = min(len(senders), room // still_to_come)
        room -= shown
        lines += [f"Moved to {folder}, {plural(sizes[folder], 'message')}:", ""]
        for sender, subjects in senders[:shown]:
            lines += _sender_lines(sender, subjects)
        if cut := [len(subjects) for _, subjects in senders[shown:]]:
            lines += [f"and {sum(cut):,} more from {plural(len(cut), 'other sender')}", ""]
    if others := [size for folder, size in sizes.items() if folder not in folders]:
        lines += [f"And {sum(others):,} more in {plural(len(others), 'other folder')}.", ""]
    return lines


def _by_sender(items: Sequence[Item]) -> list[tuple[str, list[str]]]:
    """Those who wrote the least come first, since theirs is the mail that is easily missed."""
    subjects = defaultdict(list)
    for item in items:
        subjects[item.sender].append(item.subject)
    return sorted(subjects.items(), key=lambda pair: len(pair[1]))


def _sender_lines(sender: str, subjects: Sequence[str]) -> list[str]:
    lines = [_short(sender or "no sender"), *map(_subject_line, subjects[:SUBJECTS])]
    if subjects[SUBJECTS:]:
        lines.append(f"  and {len(subjects) - SUBJECTS:,} more")
    return [*lines, ""]


def _subject_line(subject: str) -> str:
    return f"  - {_short(subject or '(no subject)')}"


def _short(text: str) -> str:
    return text if len(text) <= WIDEST else f"{text[: WIDEST - 3]}..."
