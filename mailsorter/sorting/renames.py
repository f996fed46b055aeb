"""Follow a folder that has a job when the owner renames it, until a new one has its name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mailsorter.config import Account
from mailsorter.imap.replies import Listing
from mailsorter.mail.folders import Role
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS
from mailsorter.sorting.layout import Layout, ListedFolder
from mailsorter.sorting.roles import caseless, is_listed, present_names, spellings
from mailsorter.sorting.work import Work
from mailsorter.store import Store
from mailsorter.tracking.records import Folder

SAMPLE = 20  # of a folder's newest messages, by which it is recognised under another name


def as_renamed(account: Account, store: Store) -> Account:
    """The account, in which the config's names also stand for the folders that once had them."""
    return replace(account, former_names=store.facts.former_names)


def follow_renames(work: Work, layout: Layout) -> bool:
    """Returns whether there were any. The folders must then be laid out again."""
    present = {folder.name: folder for folder in work.store.folders.present()}
    strangers = [
        known
        for known in layout.folders
        if known.name not in present and known.role is not Role.IGNORED
    ]
    if not strangers:
        return False
    lost = _lost(work, layout, [one for one in present.values() if _has_job(work, one)])
    followed = False
    for known in strangers:
        # Some mail clients delete a folder by moving it into Trash. That is no rename.
        suspects = [one for one in lost if known.role in (Role.KEPT, Role.FILED, one.role)]
        if suspects:
            with work.tolerating_errors_in(known.path):
                if folder := _recognise(work, known, suspects):
                    lost.remove(folder)
                    _rename(work, folder, known)
                    followed = True
    return followed


def report_renames(work: Work, layout: Layout) -> None:
    """Warn of each former name that is still needed, and drop the others."""
    if not (names := work.account.former_names):
        return
    work.warnings += layout.renamed.values()
    # A folder can be missing for a while, and must still be known when it is back.
    spent = [one for one in layout.folders if one.path in names and one.path not in layout.renamed]
    if not spent:
        return
    with work.store.transaction():
        for known in spent:
            if heir := _heir_of(work.account, layout, known):
                work.store.folders.redirect(known.path, heir.path)
                work.log(f"the new folder {heir.path} takes over from {known.path}")
        paths = {known.path for known in spent}
        work.store.facts.former_names = {p: its for p, its in names.items() if p not in paths}
        work.account = as_renamed(work.account, work.store)
        work.learner.rebuild()


def _heir_of(account: Account, layout: Layout, old: ListedFolder) -> ListedFolder | None:
    """The folder that has a former name of this one, unless the config has the new name by now."""
    named = [*_named(account), *account.file_into]
    if present_names(_listing(account, old)).intersection(map(caseless, named)):
        return None
    former = set(map(caseless, account.former_names[old.path]))
    for known in layout.folders:
        listing = _listing(account, known)
        if known != old and former & present_names(listing) and _is_destination(layout, known):
            return known
    return None


def _is_destination(layout: Layout, known: ListedFolder) -> bool:
    return known.role is Role.FILED or known in (*layout.created.values(), *layout.ruled.values())


def _named(account: Account) -> list[str]:
    return [*account.created_folders, *account.roles, *(rule.folder for rule in account.rules)]


def _has_job(work: Work, folder: Folder) -> bool:
    """The inbox is left out: to rename it only moves its mail."""
    is_named = is_listed(_listing(work.account, folder), _named(work.account))
    return folder.role is not Role.INBOX and (folder.role is not Role.KEPT or is_named)


def _lost(work: Work, layout: Layout, folders: Sequence[Folder]) -> list[Folder]:
    """Those whose names have gone, or have already passed to new folders."""
    listed = {known.name for known in layout.folders}
    statuses = work.session.statuses([one.name for one in folders if one.name in listed])
    return [
        one
        for one in folders
        if one.name not in listed
        or statuses.get(one.name, one.status).uidvalidity != one.status.uidvalidity
    ]


def _recognise(work: Work, known: ListedFolder, suspects: Sequence[Folder]) -> Folder | None:
    """Most servers keep a folder's UIDVALIDITY through a rename. The others keep its UIDs."""
    folders, status = work.store.folders, work.session.open(known.name)
    sharing = Counter(folder.status.uidvalidity for folder in folders.present())
    suspects = [folder for folder in suspects if folder.status.uidnext <= status.uidnext]
    for folder in suspects:
        if folder.status.uidvalidity == status.uidvalidity and sharing[status.uidvalidity] == 1:
            return folder
    for folder in suspects:
        keys = folders.newest_keys(folder, SAMPLE)
        found = work.session.headers(keys, SUMMARY_FIELDS, HEADER_LIMIT)
        same = sum(one.headers().fingerprint == keys[one.uid] for one in found)
        if same > len(keys) / 2:
            return folder
    return None


def _rename(work: Work, folder: Folder, known: ListedFolder) -> None:
    store, old = work.store, _listing(work.account, folder)
    names = {path: its for path, its in store.facts.former_names.items() if path != folder.path}
    with store.transaction():
        store.folders.rename(folder, known.name, known.path)
        store.facts.former_names = {**names, known.path: spellings(old)}
        work.account = as_renamed(work.account, store)
        work.learner.rebuild()
    work.log(f"the folder {folder.path} was renamed to {known.path}")


def _listing(account: Account, folder: Folder | ListedFolder) -> Listing:
    formerly = tuple(account.former_names.get(folder.path, ()))
    return Listing(folder.name, tuple(folder.path.split("/")), frozenset(), formerly=formerly)
