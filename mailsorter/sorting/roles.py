"""What one folder is for, by its marks, its name and the config."""

import unicodedata
from collections.abc import Sequence

from mailsorter.config import Account, matches
from mailsorter.imap.replies import Listing, readable
from mailsorter.mail.folders import INBOX, MARKS, USUAL_NAMES, Role

_TOP_LEVELS = ((), (INBOX,), ("[Gmail]",), ("[Google Mail]",))
_INHERITED = (Role.SPAM, Role.TRASH, Role.IGNORED)


def role_of(
    listing: Listing, roles: dict[tuple[str, ...], Role], account: Account, gmail: bool
) -> Role:
    parts = listing.parts
    if listing.name == INBOX:
        return Role.INBOX
    if is_listed(listing._replace(formerly=()), account.ignore):
        return Role.IGNORED
    if account.spam_folder and caseless(account.spam_folder) in map(caseless, listing.formerly):
        return Role.SPAM
    if given := given_role(listing, account):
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
        role = USUAL_NAMES.get(caseless(parts[-1]))
        if role is Role.IGNORED and caseless(listing.path) in map(caseless, account.file_into):
            role = None  # The owner's own "Notes", named in full.
    if role is None:
        role = next(
            filter(None, (USUAL_NAMES.get(caseless(one)) for one in listing.formerly)), None
        )
        if role is Role.IGNORED:  # It was read before, so the config named it.
            role = None
    if role not in (None, Role.KEPT):
        return role
    if is_listed(listing, account.file_into):
        return Role.FILED
    return Role.SENT if roles.get(parts[:-1]) is Role.SENT else Role.KEPT


def usual_role(
    bulk: Listing, account: Account, gmail: bool, *, has_other_spam_folder: bool
) -> Role | None:
    """The role that bars a folder from taking bulk mail. Yahoo calls its spam folder Bulk."""
    role = role_of(bulk, {}, account, gmail)
    is_called_bulk = caseless(bulk.parts[-1]).startswith("bulk") and not bulk.marks & MARKS.keys()
    only_by_name = has_other_spam_folder and is_called_bulk
    return None if role in (Role.KEPT, Role.FILED) or (role is Role.SPAM and only_by_name) else role


def given_role(listing: Listing, account: Account) -> Role | None:
    """By `roles`, in which a name beats a wildcard."""
    patterns = sorted(account.roles, key=lambda pattern: "*" in pattern)
    return next((account.roles[one] for one in patterns if is_listed(listing, [one])), None)


def spellings(listing: Listing) -> list[str]:
    """People also copy a name as the server spells it, prefix and all."""
    names = [listing.path, readable(listing.name)]
    if listing.name.startswith(INBOX) and listing.parts[0] != INBOX:
        names.append(f"{INBOX}/{listing.path}")
    return list(dict.fromkeys([*listing.formerly, *names]))


def is_listed(listing: Listing, patterns: Sequence[str]) -> bool:
    return any(matches(pattern, name) for pattern in patterns for name in spellings(listing))


def listing_named(path: str, listings: Sequence[Listing], parent: str) -> Listing | None:
    """A folder that has the name now beats one that had it before."""
    meant = {caseless(path), caseless(f"{parent or 'INBOX/'}{path}")}
    exact = [one for one in listings if one.path == path]
    alike = [one for one in listings if caseless(path) in present_names(one)]
    below = [one for one in listings if caseless(one.path) in meant]
    renamed = [one for one in listings if meant.intersection(map(caseless, one.formerly))]
    return next(iter(exact + alike + below + renamed), None)


def present_names(listing: Listing) -> set[str]:
    return set(map(caseless, spellings(listing._replace(formerly=()))))


def caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
