"""Each folder's role, and where spam and unknown mail go."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from mailsorter.config import Account, matches
from mailsorter.config.kinds import suggestion
from mailsorter.imap.replies import Listing, readable
from mailsorter.imap.session import Session
from mailsorter.mail.folder_names import MARKS, USUAL_NAMES
from mailsorter.mail.mailbox import INBOX, Role, Status
from mailsorter.policy.verdict import Outcome

NEW_SPAM_FOLDER = "Junk"
CANNOT_MOVE = (
    "The server has neither MOVE nor UIDPLUS, so mail cannot be moved without a risk of "
    "destroying other mail. It is left in the inbox."
)

LENIENT = ("ignore", "roles")  # A folder that these name need not exist.

_HOLDS_NO_MAIL = {r"\noselect", r"\nonexistent"}
_TOP_LEVELS = ((), (INBOX,), ("[Gmail]",), ("[Google Mail]",))
_NO_DESTINATION = (Role.TRASH, Role.SENT, Role.IGNORED, Role.ALL_MAIL)
_INHERITED = (Role.SPAM, Role.TRASH, Role.IGNORED)


class ListedFolder(NamedTuple):
    name: str
    path: str
    role: Role


@dataclass(frozen=True)
class Layout:
    folders: tuple[ListedFolder, ...]
    spam: ListedFolder | None
    unknown: ListedFolder | None
    created: dict[
        str, ListedFolder | None
    ]  # each of the account's `created_folders`, if it is there
    parent: str  # what the path of a new folder must start with
    ruled: dict[str, ListedFolder | None]  # each folder that a rule names, if it can take mail
    given: frozenset[str]  # the paths of the folders that `roles` names
    mistakes: dict[str, list[str]]  # folders that the config names and the server lacks, by key
    renamed: dict[str, str]  # a warning for each folder that has its job by a former name, by path

    def destination(self, outcome: Outcome, path: str) -> ListedFolder | None:
        if outcome is Outcome.UNKNOWN:
            return self.unknown
        if outcome is Outcome.SPAM:  # A rule can name any of the spam folders.
            return self.ruled.get(path) if path != INBOX and path in self.ruled else self.spam
        if path in self.ruled:
            return self.ruled[path]
        exact = (folder for folder in self.folders if folder.path == path)
        return self.created.get(path) or next(exact, None)

    @property
    def warnings(self) -> list[str]:
        """These settings may be shared by accounts that do not all have the folder."""
        return [text for key in LENIENT for text in self.mistakes.get(key, [])]


class Survey(NamedTuple):
    layout: Layout
    statuses: dict[str, Status]  # by name; a folder that is left out must be asked by itself


class FolderLister:
    """Lays an account's folders out. It keeps the last layout, since they seldom change."""

    def __init__(self) -> None:
        self._lay_out = lru_cache(maxsize=1)(lay_out)
        self._watched: list[str] = []

    def survey(self, session: Session, account: Account) -> Survey:
        listings, statuses = session.list_folders(self._watched)
        layout = self._lay_out(tuple(listings), account, session.has("X-GM-EXT-1"))
        unasked = (Role.INBOX, Role.IGNORED)  # The inbox is opened in every pass anyway.
        self._watched = [one.name for one in layout.folders if one.role not in unasked]
        statuses |= session.statuses([name for name in self._watched if name not in statuses])
        return Survey(layout, statuses)


def survey(session: Session, account: Account) -> Layout:
    """For a single look at the folders' roles."""
    return lay_out(tuple(session.list_folders()[0]), account, session.has("X-GM-EXT-1"))


def lay_out(listings: tuple[Listing, ...], account: Account, gmail: bool) -> Layout:
    plain = _lay_out(listings, account, gmail)
    if not (names := account.former_names):
        return plain
    renamed = [one._replace(formerly=tuple(names.get(one.path, ()))) for one in listings]
    layout = _lay_out(renamed, account, gmail)
    warnings = {
        known.path: f"The folder {names[known.path][0]} was renamed to {known.path}, and keeps its "
        "job. Put the new name in the config."
        for known, without in zip(layout.folders, plain.folders, strict=True)
        if known.path in names and _job(layout, known) != _job(plain, without)
    }
    return replace(layout, renamed=warnings)


def _job(layout: Layout, known: ListedFolder) -> tuple[Role, bool, list[str]]:
    ruled = sorted(path for path, folder in layout.ruled.items() if folder == known)
    return known.role, known in (layout.spam, *layout.created.values()), ruled


def _lay_out(listings: Sequence[Listing], account: Account, gmail: bool) -> Layout:
    real = [listing for listing in listings if not listing.marks & _HOLDS_NO_MAIL]
    if not any(listing.name == INBOX for listing in real):
        real.append(Listing(INBOX, (INBOX,), frozenset()))

    # Proton shows labels, which are views, beside a tree of real folders.
    proton = {("Folders",), ("Labels",)} <= {
        listing.parts for listing in listings if listing.marks & _HOLDS_NO_MAIL
    }
    parent = "Folders/" if proton else ""
    spam = _named(account.spam_folder, real, parent) if account.spam_folder else None
    created = {path: _named(path, real, parent) for path in account.created_folders}
    unknown, bulk = created[account.unknown_folder], created.get(account.bulk_folder or "")

    roles: dict[tuple[str, ...], Role] = {("Labels",): Role.IGNORED} if proton else {}
    for listing in sorted(listings, key=lambda listing: len(listing.parts)):
        if listing is spam:
            roles[listing.parts] = Role.SPAM
        elif listing is unknown and listing.name != INBOX:
            roles[listing.parts] = Role.UNKNOWN
        elif listing is bulk:
            roles[listing.parts] = Role.BULK
        else:
            roles.setdefault(listing.parts, _role(listing, roles, account, gmail))
    roles[(INBOX,)] = Role.INBOX
    known = {
        listing: ListedFolder(listing.name, listing.path, roles[listing.parts]) for listing in real
    }

    if not account.spam_folder:
        candidates = [listing for listing in real if known[listing].role is Role.SPAM]
        spam = min(candidates, key=_fitness_for_spam, default=None)
    clash = bool(unknown and not spam and _role(unknown, {}, account, gmail) is Role.SPAM)
    by_path = {listing.path: listing for listing in real}  # It beats one that had the name before.
    named = {
        path: by_path.get(path) or _named(path, real, parent)
        for path in {rule.folder for rule in account.rules}
    }
    ruled = {path: known[listing] if listing else None for path, listing in named.items()}
    mistakes = _mistakes(account, known, spam, clash)
    if bulk and (usual := _usual_role(bulk, account, gmail, has_other_spam_folder=bool(spam))):
        text = f"{bulk.path} is the server's {usual} folder. Choose another name, such as Later."
        mistakes["bulk_folder"] = [f"{account.where('bulk_folder')}: {text}"]
    if texts := _mistakes_in_rules(account, ruled, [one.path for one in known.values()]):
        mistakes["rules"] = texts
    return Layout(
        tuple(known.values()),
        known[spam] if spam else None,
        known[unknown] if unknown else None,
        {path: known[listing] if listing else None for path, listing in created.items()},
        parent,
        {
            path: one if one and one.role not in _NO_DESTINATION else None
            for path, one in ruled.items()
        },
        frozenset(listing.path for listing in real if _given_role(listing, account)),
        mistakes,
        renamed={},
    )


def _role(
    listing: Listing, roles: dict[tuple[str, ...], Role], account: Account, gmail: bool
) -> Role:
    parts = listing.parts
    if listing.name == INBOX:
        return Role.INBOX
    if is_listed(listing._replace(formerly=()), account.ignore):
        return Role.IGNORED
    if given := _given_role(listing, account):
        return Role.FILED if given is Role.KEPT and is_listed(listing, account.file_into) else given
    if listing.shared:
        return Role.IGNORED
    if gmail and r"\all" in listing.marks:
        return Role.ALL_MAIL
    for depth in range(1, len(parts)):
        if (inherited := roles.get(parts[:depth])) in _INHERITED:
            return inherited
    role = next((role for mark, role in MARKS.items() if mark in listing.marks), None)
    if role is None and parts[:-1] in _TOP_LEVELS:
        role = USUAL_NAMES.get(_folded(parts[-1]))
        if role is Role.IGNORED and _folded(listing.path) in map(_folded, account.file_into):
            role = None  # The owner's own "Notes", named in full.
    if role is None:
        role = next(filter(None, (USUAL_NAMES.get(_folded(one)) for one in listing.formerly)), None)
        if role is Role.IGNORED:  # It was read before, so the config named it.
            role = None
    if role not in (None, Role.KEPT):
        return role
    if is_listed(listing, account.file_into):
        return Role.FILED
    return Role.SENT if roles.get(parts[:-1]) is Role.SENT else Role.KEPT


def _usual_role(
    bulk: Listing, account: Account, gmail: bool, *, has_other_spam_folder: bool
) -> Role | None:
    """The role that bars a folder from taking bulk mail. Yahoo calls its spam folder Bulk."""
    role = _role(bulk, {}, account, gmail)
    is_called_bulk = _folded(bulk.parts[-1]).startswith("bulk") and not bulk.marks & MARKS.keys()
    only_by_name = has_other_spam_folder and is_called_bulk
    return None if role in (Role.KEPT, Role.FILED) or (role is Role.SPAM and only_by_name) else role


def _given_role(listing: Listing, account: Account) -> Role | None:
    """By `roles`, in which a name beats a wildcard."""
    patterns = sorted(account.roles, key=lambda pattern: "*" in pattern)
    return next((account.roles[one] for one in patterns if is_listed(listing, [one])), None)


def _fitness_for_spam(listing: Listing) -> tuple[bool, int, bool, str]:
    usual = _folded(listing.parts[-1]) == _folded(NEW_SPAM_FOLDER)
    return r"\junk" not in listing.marks, len(listing.parts), not usual, listing.path


def spellings(listing: Listing) -> list[str]:
    """People also copy a name as the server spells it, prefix and all."""
    names = [listing.path, readable(listing.name)]
    if listing.name.startswith(INBOX) and listing.parts[0] != INBOX:
        names.append(f"{INBOX}/{listing.path}")
    return list(dict.fromkeys([*listing.formerly, *names]))


def is_listed(listing: Listing, patterns: Sequence[str]) -> bool:
    return any(matches(pattern, name) for pattern in patterns for name in spellings(listing))


def _named(path: str, listings: Sequence[Listing], parent: str) -> Listing | None:
    meant = {_folded(path), _folded(f"{parent or 'INBOX/'}{path}")}
    renamed = [one for one in listings if meant.intersection(map(_folded, one.formerly))]
    exact = [one for one in listings if one.path == path]
    alike = [one for one in listings if _folded(path) in map(_folded, spellings(one))]
    below = [one for one in listings if _folded(one.path) in meant]
    return next(iter(renamed + exact + alike + below), None)


def _mistakes(
    account: Account,
    known: dict[Listing, ListedFolder],
    spam: Listing | None,
    unknown_is_spam: bool,
) -> dict[str, list[str]]:
    paths = [folder.path for folder in known.values()]
    mistakes: dict[str, list[str]] = {}

    def note(key: str, text: str) -> None:
        mistakes.setdefault(key, []).append(f"{account.where(key)}: {text}")

    def absent(name: str) -> str:
        if any(matches(f"{name}/*", path) for path in paths):
            return f'{name} holds only other folders. Did you mean "{name}/*"?'
        advice = suggestion(name, paths) or " Create it in your mail client."
        return f"the server has no folder {name}.{advice}"

    if account.spam_folder and not spam:
        note("spam_folder", absent(account.spam_folder))
    elif unknown_is_spam:
        advice = "To send unsure mail there too, use `thresholds: {spam: 1}` instead."
        note("unknown_folder", f"{account.unknown_folder} is the spam folder. {advice}")
    for key, patterns in ("ignore", account.ignore), ("roles", account.roles):
        for pattern in patterns:
            if not any(is_listed(listing, [pattern, f"{pattern}/*"]) for listing in known):
                note(key, f"no folder matches {pattern}.{suggestion(pattern, paths)}")
    for pattern in account.file_into:
        found = [folder for listing, folder in known.items() if is_listed(listing, [pattern])]
        if not found:
            note("file_into", absent(pattern))
        elif all(folder.role not in (Role.FILED, Role.INBOX) for folder in found):
            note("file_into", f"{pattern} cannot take good mail: its role is {found[0].role}.")
    return mistakes


def _mistakes_in_rules(
    account: Account, ruled: dict[str, ListedFolder | None], paths: list[str]
) -> list[str]:
    texts = {}
    for number, rule in enumerate(account.rules, start=1):
        known, where = ruled[rule.folder], account.where(f"rules.{number}")
        if rule.folder in texts or (not known and rule.folder in account.created_folders):
            continue
        if not known:
            advice = suggestion(rule.folder, paths) or " Create it in your mail client."
            texts[rule.folder] = f"{where}: the server has no folder {rule.folder}.{advice}"
        elif known.role in _NO_DESTINATION:
            texts[rule.folder] = (
                f"{where}: {known.path} cannot take mail: its role is {known.role}."
            )
    return list(texts.values())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
