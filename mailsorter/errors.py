"""Errors, classed by what they cost. Each one's text is fit to show to the owner as it stands."""


class MailsorterError(Exception):
    """Something failed for a reason that the text explains."""

    exit_code = 1


class UsageError(MailsorterError):
    """A mistake in the call or the config."""

    exit_code = 2


class FolderError(MailsorterError):
    """The server refused one command. The other folders and messages can go on."""


class ConnectionLost(MailsorterError):
    """A server could not be reached, or hung up. Trying again soon is safe."""

    def __init__(self, text: str, retry_after: float = 0) -> None:
        super().__init__(text)
        self.retry_after = retry_after  # seconds, if the server asked for a pause


class Unanswered(ConnectionLost):
    """The server hung up on a move, which may or may not have happened. The session is back."""


class AccountError(MailsorterError):
    """The account cannot go on until a person acts."""


class LoginRefused(AccountError):
    """The password or the grant was refused. Trying again soon could lock the account."""


class StoreError(AccountError):
    """The store cannot be read or written."""


class StoreDamaged(StoreError):
    """The store's file is not what was written to it."""
