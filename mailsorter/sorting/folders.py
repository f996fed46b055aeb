"""The first step of a pass: list the folders, follow their renames, and create those that lack."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from mailsorter.config import Account
from mailsorter.errors import FolderError, UsageError
from mailsorter.imap.replies import Listing
from mailsorter.imap.session import Session
from mailsorter.mail.folders import INBOX, Role, Status
from mailsorter.mail.headers import HEADER_LIMIT, SUMMARY_FIELDS
from mailsorter.sorting.layout import NEW_SPAM_FOLDER, Layout, ListedFolder, lay_out
from mailsorter.sorting.learner import Learner
from mailsorter.sorting.report import Report
from mailsorter.sorting.roles import caseless, is_listed, present_names, spellings
from mailsorter.store import Store
from mailsorter.tracking.records import Folder

SAMPLE = 20  # of a folder's newest messages, by which it is recognised under another name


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


def as_renamed(account: Account, store: Store) -> Account:
    """The account, in which the config's names also stand for the folders that once had them."""
    return replace(account, former_names=store.facts.former_names)


def was_deleted(path: str, layout: Layout, store: Store) -> bool:
    """To delete the unknown or the bulk folder is how an owner stops its use."""
    return path in layout.created and not layout.created[path] and store.folders.had(path)


@dataclass
class FolderKeeper:
    account: Account
    session: Session
    store: Store
    report: Report
    lister: FolderLister

    def survey(self) -> Survey:
        survey = self._list()
        for change in self._follow_renames, self._create_missing:
            if change(survey.layout):
                survey = self._list()
        mistakes = survey.layout.mistakes
        self.report.warnings += mistakes.get("file_into", []) + mistakes.get("rules", [])
        self.report.warnings += [*survey.layout.warnings, *survey.layout.renamed.values()]
        self._drop_spent_names(survey.layout)
        return survey

    def _list(self) -> Survey:
        self.account = as_renamed(self.account, self.store)
        return self.lister.survey(self.session, self.account)

    def _create_missing(self, layout: Layout) -> bool:
        """Returns whether it made a folder. One that has gone is waited for, and not replaced."""
        if clash := layout.mistakes.get("unknown_folder") or layout.mistakes.get("bulk_folder"):
            raise UsageError(clash[0])
        missing, spam_folder = [], self.account.spam_folder
        for path, known in layout.created.items():
            if was_deleted(path, layout, self.store):
                warning = f"The folder {path} was deleted. Create it to use it again."
                self.report.warnings.append(warning)
            elif not known:
                missing.append(path)
        if not layout.spam:
            seen = self.store.folders.by_id().values()
            had = {folder.path.casefold() for folder in seen if folder.role is Role.SPAM}
            if spam_folder and spam_folder.casefold() not in had:
                # If it is misspelt, the real one could be learned as good mail.
                raise UsageError("\n".join(layout.mistakes["spam_folder"]))
            if not had:
                missing.append(NEW_SPAM_FOLDER)
        if self.session.read_only or not self.session.can_move:
            return False
        made = [path for path in missing if self._create(path, layout.parent)]
        return bool(made)

    def _create(self, path: str, parent: str) -> bool:
        choices = [path if path.casefold().startswith(parent.casefold()) else parent + path]
        if not (parent or self.session.has("NAMESPACE")):
            choices.append(f"{INBOX}/{path}")  # Such a server may want it under the inbox.
        for choice in choices:
            try:
                self.session.create(choice)
            except FolderError as error:
                refusal = error
            else:
                self.report.log(f"created the folder {choice}")
                return True
        self.report.warnings.append(f"Cannot create the folder {path}: {refusal}")
        return False

    def _follow_renames(self, layout: Layout) -> bool:
        """A renamed folder keeps its job until a new one has its name. Returns whether any was."""
        present = {folder.name: folder for folder in self.store.folders.present()}
        strangers = [
            known
            for known in layout.folders
            if known.name not in present and known.role is not Role.IGNORED
        ]
        if not strangers:
            return False
        lost = self._lost(layout, [one for one in present.values() if _has_job(self.account, one)])
        followed = False
        for known in strangers:
            # Some mail clients delete a folder by moving it into Trash. That is no rename.
            suspects = [one for one in lost if known.role in (Role.KEPT, Role.FILED, one.role)]
            if suspects:
                with self.report.tolerating_errors_in(known.path):
                    if folder := self._recognise(known, suspects):
                        lost.remove(folder)
                        self._rename(folder, known)
                        followed = True
        return followed

    def _lost(self, layout: Layout, folders: Sequence[Folder]) -> list[Folder]:
        """Those whose names have gone, or have already passed to new folders."""
        listed = {known.name for known in layout.folders}
        statuses = self.session.statuses([one.name for one in folders if one.name in listed])
        return [
            one
            for one in folders
            if one.name not in listed
            or statuses.get(one.name, one.status).uidvalidity != one.status.uidvalidity
        ]

    def _recognise(self, known: ListedFolder, suspects: Sequence[Folder]) -> Folder | None:
        """Most servers keep a folder's UIDVALIDITY through a rename. The others keep its UIDs."""
        folders, status = self.store.folders, self.session.open(known.name)
        sharing = Counter(folder.status.uidvalidity for folder in folders.present())
        suspects = [folder for folder in suspects if folder.status.uidnext <= status.uidnext]
        for folder in suspects:
            if folder.status.uidvalidity == status.uidvalidity and sharing[status.uidvalidity] == 1:
                return folder
        for folder in suspects:
            keys = folders.newest_keys(folder, SAMPLE)
            found = self.session.headers(keys, SUMMARY_FIELDS, HEADER_LIMIT)
            same = sum(one.headers().fingerprint == keys[one.uid] for one in found)
            if same > len(keys) / 2:
                return folder
        return None

    def _rename(self, folder: Folder, known: ListedFolder) -> None:
        old = _listing(self.account, folder)
        names = {p: its for p, its in self.account.former_names.items() if p != folder.path}
        with self.store.transaction():
            self.store.folders.rename(folder, known.name, known.path)
            self._set_former_names({**names, known.path: spellings(old)})
        self.report.log(f"the folder {folder.path} was renamed to {known.path}")

    def _drop_spent_names(self, layout: Layout) -> None:
        """A folder can be missing for a while, and must still be known when it is back."""
        names = self.account.former_names
        spent = [f for f in layout.folders if f.path in names and f.path not in layout.renamed]
        if not spent:
            return
        with self.store.transaction():
            for known in spent:
                if heir := _heir_of(self.account, layout, known):
                    self.store.folders.redirect(known.path, heir.path)
                    self.report.log(f"the new folder {heir.path} takes over from {known.path}")
            paths = {known.path for known in spent}
            self._set_former_names({p: its for p, its in names.items() if p not in paths})

    def _set_former_names(self, names: dict[str, Sequence[str]]) -> None:
        self.store.facts.former_names = names
        self.account = as_renamed(self.account, self.store)
        Learner(self.account, self.store).rebuild()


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


def _has_job(account: Account, folder: Folder) -> bool:
    """The inbox is left out: to rename it only moves its mail."""
    is_named = is_listed(_listing(account, folder), _named(account))
    return folder.role is not Role.INBOX and (folder.role is not Role.KEPT or is_named)


def _listing(account: Account, folder: Folder | ListedFolder) -> Listing:
    formerly = tuple(account.former_names.get(folder.path, ()))
    return Listing(folder.name, tuple(folder.path.split("/")), frozenset(), formerly=formerly)
