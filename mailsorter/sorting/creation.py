"""Create the folders that mail is sent to, if the server lacks them."""

from mailsorter.errors import FolderError, UsageError
from mailsorter.mail.mailbox import INBOX, Role
from mailsorter.sorting.layout import NEW_SPAM_FOLDER, Layout
from mailsorter.sorting.work import Work


def create_missing(work: Work, layout: Layout) -> bool:
    """Returns whether it made a folder. A spam folder that has gone is waited for, not replaced."""
    account, session = work.account, work.session
    if clash := layout.mistakes.get("unknown_folder") or layout.mistakes.get("bulk_folder"):
        raise UsageError(clash[0])
    missing = [path for path, known in layout.created.items() if not known]
    if not layout.spam:
        known = work.store.folders.by_id().values()
        had = {folder.path.casefold() for folder in known if folder.role is Role.SPAM}
        if account.spam_folder and account.spam_folder.casefold() not in had:
            # If it is misspelt, the real one could be learned as good mail.
            raise UsageError("\n".join(layout.mistakes["spam_folder"]))
        if not had:
            missing.append(NEW_SPAM_FOLDER)
    if session.read_only or not session.can_move:
        return False
    made = [path for path in missing if _create(work, layout, path)]
    return bool(made)


def _create(work: Work, layout: Layout, path: str) -> bool:
    choices = [
        path if path.casefold().startswith(layout.parent.casefold()) else layout.parent + path
    ]
    if not (layout.parent or work.session.has("NAMESPACE")):
        choices.append(f"{INBOX}/{path}")  # A server with no NAMESPACE may want it under the inbox.
    for choice in choices:
        try:
            work.session.create(choice)
        except FolderError as error:
            refusal = error
        else:
            work.log(f"created the folder {choice}")
            return True
    work.warnings.append(f"Cannot create the folder {path}: {refusal}")
    return False
