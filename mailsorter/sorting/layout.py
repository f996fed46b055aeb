"""An account's folders with their roles, and where each kind of mail goes."""

from dataclasses import dataclass
from typing import NamedTuple

from mailsorter.mail.folders import INBOX, Role
from mailsorter.policy.verdict import Outcome

NEW_SPAM_FOLDER = "Junk"
CANNOT_MOVE = (
    "The server has neither MOVE nor UIDPLUS, so mail cannot be moved without a risk of "
    "destroying other mail. It is left in the inbox."
)
LENIENT = ("ignore", "roles")  # A folder that these name need not exist.
NO_DESTINATION = (Role.TRASH, Role.SENT, Role.IGNORED, Role.ALL_MAIL)


class ListedFolder(NamedTuple):
    name: str
    path: str
    role: Role


@dataclass(frozen=True)
class Layout:
    folders: tuple[ListedFolder, ...]
    spam: ListedFolder | None
    unknown: ListedFolder | None
    created: dict[str, ListedFolder | None]  # each of `Account.created_folders`, if it is there
    parent: str  # what the path of a new folder must start with
    ruled: dict[str, ListedFolder | None]  # each folder that a rule names, if it can take mail
    given: frozenset[str]  # the paths of the folders that `roles` names
    mistakes: dict[str, list[str]]  # folders that the config names and the server lacks, by key
    renamed: dict[str, str]  # a warning for each folder that has its job by a former name, by path

    def destination(self, outcome: Outcome, path: str) -> ListedFolder | None:
        if outcome is Outcome.UNKNOWN:
            return self.unknown
        if outcome is Outcome.SPAM:  # A rule can name any of the spam folders.
            return self.ruled.get(path) if path != INBOX and path in self.ruled else self.spam
        if path in self.ruled:
            return self.ruled[path]
        exact = (folder for folder in self.folders if folder.path == path)
        return self.created.get(path) or next(exact, None)

    @property
    def warnings(self) -> list[str]:
        """These settings may be shared by accounts that do not all have the folder."""
        return [text for key in LENIENT for text in self.mistakes.get(key, [])]
