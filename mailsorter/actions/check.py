"""Log in, and hold the config against the server's folders. It changes nothing."""

from contextlib import suppress

from mailsorter.config import Account
from mailsorter.errors import MailsorterError, StoreError, UsageError
from mailsorter.imap.session import connect
from mailsorter.policy.owner_rules import shadowed
from mailsorter.sorting.folders import survey
from mailsorter.sorting.layout import CANNOT_MOVE, LENIENT, Layout
from mailsorter.sorting.renames import as_renamed
from mailsorter.store import reading


def check_account(account: Account) -> tuple[Layout | None, list[MailsorterError]]:
    """Returns the folders, if it could log in, and all that is wrong."""
    # The store may be another user's, and is needed only to know of renames.
    with suppress(StoreError), reading(account.store_path) as store:
        account = as_renamed(account, store)
    try:
        with connect(account, read_only=True) as session:
            layout = survey(session, account)
            problems = [] if session.can_move else [MailsorterError(CANNOT_MOVE)]
    except MailsorterError as error:
        return None, [error]
    mistakes = [text for key, its in layout.mistakes.items() if key not in LENIENT for text in its]
    for late, first in shadowed(account.rules).items():
        takes = f"rule {first + 1} comes first, and matches all that it does"
        mistakes.append(f"{account.where(f'rules.{late + 1}')}: can never match: {takes}.")
    return layout, problems + [UsageError(text) for text in mistakes]
