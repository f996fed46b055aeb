"""From the server's list of folders to an account's layout."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.imap.replies import Listing
from mailsorter.imap.session import Session
from mailsorter.mail.folders import INBOX, Role, Status
from mailsorter.sorting.layout import NEW_SPAM_FOLDER, NO_DESTINATION, Layout, ListedFolder
from mailsorter.sorting.mistakes import mistakes_in_rules, mistakes_in_settings
from mailsorter.sorting.roles import (
    caseless,
    given_role,
    listing_named,
    present_names,
    role_of,
    usual_role,
)

_HOLDS_NO_MAIL = {r"\noselect", r"\nonexistent"}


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
    mistakes = mistakes_in_settings(account, known, spam, clash)
    if bulk and (usual := usual_role(bulk, account, gmail, has_other_spam_folder=bool(spam))):
        text = f"{bulk.path} is the server's {usual} folder. Choose another name, such as Later."
        mistakes["bulk_folder"] = [f"{account.where('bulk_folder')}: {text}"]
    if texts := mistakes_in_rules(account, ruled, [one.path for one in known.values()]):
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
