"""Follow a folder that has a job when the owner renames it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mailsorter.config import Account
from mailsorter.imap.replies import Listing
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS
from mailsorter.mail.mailbox import Role
from mailsorter.sorting.layout import Layout, ListedFolder
from mailsorter.sorting.roles import is_listed, spellings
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
    listed = {known.name for known in layout.folders}
    lost = [one for one in present.values() if one.name not in listed and _has_job(work, one)]
    followed = False
    for known in layout.folders:
        # Some mail clients delete a folder by moving it into Trash. That is no rename.
        suspects = [one for one in lost if known.role in (Role.KEPT, Role.FILED, one.role)]
        if suspects and known.name not in present:
            with work.tolerating_errors_in(known.path):
                if folder := _recognise(work, known, suspects):
                    lost.remove(folder)
                    _rename(work, folder, known)
                    followed = True
    return followed


def report_renames(work: Work, layout: Layout) -> None:
    """Warn of each former name that is still needed, and drop the others."""
    if work.account.former_names:
        work.warnings += layout.renamed.values()
        needed = {path: work.account.former_names[path] for path in layout.renamed}
        work.store.facts.former_names = {**needed, **_not_listed(work.account, layout)}


def _not_listed(account: Account, layout: Layout) -> dict[str, Sequence[str]]:
    """A folder can be missing for a while, and must still be known when it is back."""
    listed = {known.path for known in layout.folders}
    return {path: names for path, names in account.former_names.items() if path not in listed}


def _has_job(work: Work, folder: Folder) -> bool:
    account = work.account
    named = [*account.created_folders, *account.roles, *(rule.folder for rule in account.rules)]
    return folder.role is not Role.KEPT or is_listed(_listing(account, folder), named)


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


def _listing(account: Account, folder: Folder) -> Listing:
    formerly = tuple(account.former_names.get(folder.path, ()))
    return Listing(folder.name, tuple(folder.path.split("/")), frozenset(), formerly=formerly)
