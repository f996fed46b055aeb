"""Create the folders that mail is sent to, if the server lacks them."""

from mailsorter.errors import FolderError, UsageError
from mailsorter.mail.folders import INBOX, Role
from mailsorter.sorting.layout import NEW_SPAM_FOLDER, Layout
from mailsorter.sorting.work import Work


def create_missing(work: Work, layout: Layout) -> bool:
    """Returns whether it made a folder. One that has gone is waited for, and not replaced."""
    account, session = work.account, work.session
    if clash := layout.mistakes.get("unknown_folder") or layout.mistakes.get("bulk_folder"):
        raise UsageError(clash[0])
    missing = []
    for path, known in layout.created.items():
        if was_deleted(work, layout, path):
            work.warnings.append(f"The folder {path} was deleted. Create it to use it again.")
        elif not known:
            missing.append(path)
    if not layout.spam:
        seen = work.store.folders.by_id().values()
        had = {folder.path.casefold() for folder in seen if folder.role is Role.SPAM}
        if account.spam_folder and account.spam_folder.casefold() not in had:
            # If it is misspelt, the real one could be learned as good mail.
            raise UsageError("\n".join(layout.mistakes["spam_folder"]))
        if not had:
            missing.append(NEW_SPAM_FOLDER)
    if session.read_only or not session.can_move:
        return False
    made = [path for path in missing if _create(work, layout, path)]
    return bool(made)


def was_deleted(work: Work, layout: Layout, path: str) -> bool:
    """To delete the unknown or the bulk folder is how an owner stops its use."""
    return path in layout.created and not layout.created[path] and work.store.folders.had(path)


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
