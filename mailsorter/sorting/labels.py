"""Gmail's All Mail also shows drafts, and mail under ignored labels. That must not be read."""

from collections.abc import Collection
from typing import NamedTuple

from mailsorter.errors import FolderError
from mailsorter.mail.folders import Role
from mailsorter.sorting.layout import Layout
from mailsorter.sorting.work import Work
from mailsorter.tracking.records import Folder

DRAFT = r"\Draft"


class Screening(NamedTuple):
    ignored: list[str]  # labels
    hidden: set[int]  # UIDs in All Mail
    shown: set[int]


def is_screening_due(work: Work, layout: Layout) -> bool:
    """Whether other labels are ignored now than when All Mail was last screened."""
    return work.store.facts.ignored_labels != _ignored(layout)


def screen(work: Work, layout: Layout, all_mail: Folder, touched: Collection[int]) -> Screening:
    """Ask for the labels of the messages that are new or have changed. All Mail must be open."""
    account, ignored = work.account, _ignored(layout)
    older = work.store.folders.uids(all_mail) if is_screening_due(work, layout) else []
    hidden, shown = set[int](), set[int]()
    try:
        for uid, labels in work.session.labels({*older, *touched}):
            (shown if labels.isdisjoint(ignored) else hidden).add(uid)
    except FolderError:
        if account.ignore or Role.IGNORED in account.roles.values():
            raise  # With no ignored labels only drafts could be read, which is no reason to stop.
    return Screening(ignored, hidden, shown)


def apply(work: Work, all_mail: Folder, screening: Screening) -> None:
    """Call it in the transaction that notes the new copies, so that none is read unscreened."""
    folders = work.store.folders
    if taught := folders.taught_by(all_mail, spam=False, among=screening.hidden):
        work.learner.forget(taught)
    folders.hide(all_mail, screening.hidden)
    folders.show(all_mail, screening.shown)
    work.store.facts.ignored_labels = screening.ignored


def _ignored(layout: Layout) -> list[str]:
    return sorted([DRAFT, *(one.name for one in layout.folders if one.role is Role.IGNORED)])
