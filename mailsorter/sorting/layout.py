"""An account's folders with their roles, and where each kind of mail goes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mailsorter.config import Account, matches
from mailsorter.config.kinds import suggestion
from mailsorter.imap.replies import Listing
from mailsorter.imap.session import Session
from mailsorter.mail.folders import INBOX, Role
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.roles import (
    caseless,
    given_role,
    is_listed,
    listing_named,
    present_names,
    role_of,
    usual_role,
)

NEW_SPAM_FOLDER = "Junk"
CANNOT_MOVE = (
    "The server has neither MOVE nor UIDPLUS, so mail cannot be moved without a risk of "
    "destroying other mail. It is left in the inbox."
)
LENIENT = ("ignore", "roles")  # A folder that these name need not exist.
NO_DESTINATION = (Role.TRASH, Role.SENT, Role.IGNORED, Role.ALL_MAIL)

_HOLDS_NO_MAIL = {r"\noselect", r"\nonexistent"}


class ListedFolder(NamedTuple):
    name: str
    path: str
    role: Role


@dataclass(frozen=True)
class Layout:
    folders: tuple[ListedFolder, ...]
    spam: ListedFolder | None
    unknown: ListedFolder | None
    created: dict[str, ListedFolder | None]  # each of `Account.created_folders`, if it is there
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


def survey(session: Session, account: Account) -> Layout:
    """For a single look at the folders' roles."""
    return lay_out(tuple(session.list_folders()[0]), account, session.has("X-GM-EXT-1"))


def lay_out(listings: tuple[Listing, ...], account: Account, gmail: bool) -> Layout:
    plain = _lay_out(listings, account, gmail)
    if not (names := account.former_names):
        return plain
    taken = _names_in_use(listings)

    def with_former_names(listing: Listing) -> Listing:
        """A name passes to a new folder that has it. Old spam does not turn good by that."""
        listing = listing._replace(formerly=tuple(names.get(listing.path, ())))
        if role_of(listing, {}, account, gmail) in (Role.SPAM, Role.TRASH, Role.SENT):
            return listing
        return listing._replace(
            formerly=tuple(n for n in listing.formerly if caseless(n) not in taken)
        )

    layout = _lay_out(list(map(with_former_names, listings)), account, gmail)
    warnings = {
        known.path: f"The folder {names[known.path][0]} was renamed to {known.path}, and keeps its "
        "job. Put the new name in the config."
        for known, without in zip(layout.folders, plain.folders, strict=True)
        if known.path in names and _job(layout, known) != _job(plain, without)
    }
    return replace(layout, renamed=warnings)


def _names_in_use(listings: Sequence[Listing]) -> set[str]:
    real = (listing for listing in listings if not listing.marks & _HOLDS_NO_MAIL)
    return {name for listing in real for name in present_names(listing)}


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
    spam = listing_named(account.spam_folder, real, parent) if account.spam_folder else None
    created = {path: listing_named(path, real, parent) for path in account.created_folders}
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
            roles.setdefault(listing.parts, role_of(listing, roles, account, gmail))
    roles[(INBOX,)] = Role.INBOX
    known = {
        listing: ListedFolder(listing.name, listing.path, roles[listing.parts]) for listing in real
    }

    if not account.spam_folder:
        candidates = [listing for listing in real if known[listing].role is Role.SPAM]
        taken = _names_in_use(candidates)
        spam = min(candidates, key=lambda one: _fitness_for_spam(one, taken), default=None)
    clash = bool(unknown and not spam and role_of(unknown, {}, account, gmail) is Role.SPAM)
    paths = {rule.folder for rule in account.rules}
    named = {path: listing_named(path, real, parent) for path in paths}
    ruled = {path: known[listing] if listing else None for path, listing in named.items()}
    mistakes = _mistakes_in_settings(account, known, spam, clash)
    if bulk and (usual := usual_role(bulk, account, gmail, has_other_spam_folder=bool(spam))):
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
            path: one if one and one.role not in NO_DESTINATION else None
            for path, one in ruled.items()
        },
        frozenset(listing.path for listing in real if given_role(listing, account)),
        mistakes,
        renamed={},
    )


def _fitness_for_spam(listing: Listing, taken: set[str]) -> tuple[bool, bool, int, bool, str]:
    replaced = bool(taken.intersection(map(caseless, listing.formerly)) - present_names(listing))
    usual = caseless(listing.parts[-1]) == caseless(NEW_SPAM_FOLDER)
    return r"\junk" not in listing.marks, replaced, len(listing.parts), not usual, listing.path


def _mistakes_in_settings(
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
        return _no_folder(name, paths)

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
            texts[rule.folder] = f"{where}: {_no_folder(rule.folder, paths)}"
        elif known.role in NO_DESTINATION:
            texts[rule.folder] = (
                f"{where}: {known.path} cannot take mail: its role is {known.role}."
            )
    return list(texts.values())


def _no_folder(name: str, paths: list[str]) -> str:
    advice = suggestion(name, paths) or " Create it in your mail client."
    return f"the server has no folder {name}.{advice}"
