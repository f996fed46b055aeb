"""Every setting, defined once. The reader and the JSON Schema both work from these classes."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any

from mailsorter.config import kinds
from mailsorter.config.kinds import Block, Blocks, ListOf, MapOf, Setting, choice
from mailsorter.mail.addresses import respelt
from mailsorter.mail.folders import Role
from mailsorter.policy.case import Policy
from mailsorter.policy.owner_rules import OwnerRule
from mailsorter.policy.verdict import Thresholds

PORTS = {"tls": 993, "starttls": 143, "none": 143}
CREDENTIALS = ("password", "password_file", "password_env", "password_command", "oauth2")
NAME = "{name}"  # stands for the account's name

_MICROSOFT = "https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
OAUTH2_PROVIDERS = {
    "google": {  # It refuses the device flow for mail.
        "authorize_url": "https://accounts.google.com/o/oauth2/v2/auth",
        "token_url": "https://oauth2.googleapis.com/token",
        "scope": "https://mail.google.com/",
    },
    "microsoft": {
        "authorize_url": f"{_MICROSOFT}/authorize",
        "token_url": f"{_MICROSOFT}/token",
        "device_url": f"{_MICROSOFT}/devicecode",
        "scope": "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
    },
}

PROVIDER = choice({name: name for name in OAUTH2_PROVIDERS})
SECURITY = choice({name: name for name in PORTS})
DIGEST = choice(
    {"daily": "daily", "weekly": "weekly", "never": None}, no=None, off=None, false=None
)
ROLE = choice(
    {role.value: role for role in (Role.SPAM, Role.TRASH, Role.SENT, Role.KEPT, Role.IGNORED)},
    junk=Role.SPAM,
    archive=Role.KEPT,
    drafts=Role.IGNORED,
    ignore=Role.IGNORED,
)
FOLDERS = ListOf(kinds.FOLDER)
SENDERS = ListOf(kinds.SENDER)
BULK_TAKES = choice({"unread": "unread", "mailings": "mailings"})
FILE_WHEN = choice({"arrived": "arrived", "read": "read"})
# What each of these asks of a message is in `QUESTIONS`, in `policy/owner_rules.py`.
CONDITIONS = {
    "from": Setting(ListOf(kinds.FROM), "The sender is one of these addresses or domains."),
    "name": Setting(kinds.TEXT, "The sender's display name holds this text."),
    "to": Setting(ListOf(kinds.TO), "It was sent to one of these addresses or domains."),
    "subject": Setting(kinds.TEXT, "The subject holds this text."),
    "list": Setting(kinds.TEXT, "The list's id, whole labels of it, or text in its description."),
    "header": Setting(MapOf(kinds.header_name, kinds.TEXT), "Each header named holds its text."),
    "to_me": Setting(kinds.SWITCH, "Whether an address of yours is in To or Cc."),
}
RULE = Block(
    {
        **CONDITIONS,
        "unless": Setting(Block(CONDITIONS), "Conditions that stop the rule if they all hold."),
        "folder": Setting(kinds.FOLDER, "Where it goes. INBOX keeps it there."),
    }
)
RULES = Blocks(RULE, most=10_000)


def _settings_of(record: Any) -> dict[str, Setting]:
    marks = {each.name: getattr(each.type, "__metadata__", None) for each in fields(record)}
    return {name: Setting(*mark) for name, mark in marks.items() if mark}


@dataclass(frozen=True, kw_only=True)
class OAuth2:
    provider: Annotated[str | None, PROVIDER, "Fills in the addresses and the scope."] = None
    client_id: Annotated[str, kinds.TEXT, "The id of the app that you registered."]
    client_secret: Annotated[str | None, kinds.SECRET, "The app's secret, if it has one."] = field(
        default=None, repr=False
    )
    client_secret_file: Annotated[Path | None, kinds.PATH, "A file with that secret."] = None
    tenant: Annotated[str, kinds.HOST, "Microsoft's tenant: an id or a domain."] = "common"
    authorize_url: Annotated[str | None, kinds.URL, "Where a browser signs in."] = None
    device_url: Annotated[str | None, kinds.URL, "Where the device flow starts."] = None
    token_url: Annotated[str, kinds.URL, "Where tokens are issued."]
    scope: Annotated[str | None, kinds.TEXT, "The scopes to ask for, with spaces between."] = None


@dataclass(frozen=True, kw_only=True)
class Account:
    """One account, with the defaults merged in and every path absolute."""

    name: str
    config_path: Path
    # The store knows these, and not the config: see `sorting/renames.py`.
    former_names: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    state_dir: Annotated[Path, kinds.PATH, "The folder for what is learned, and for tokens."]

    host: Annotated[str, kinds.HOST, "The IMAP server."]
    port: Annotated[int, kinds.PORT, "By default 993 for tls, otherwise 143."]
    security: Annotated[str, SECURITY, "none is refused unless the host is this machine."] = "tls"
    ca_file: Annotated[Path | None, kinds.PATH, "A private certificate to trust, as PEM."] = None
    username: Annotated[str, kinds.TEXT, "The login, which is usually the address."]
    password: Annotated[str | None, kinds.SECRET, "The password itself."] = field(
        default=None, repr=False
    )
    password_file: Annotated[Path | None, kinds.PATH, "A file with the password."] = None
    password_env: Annotated[str | None, kinds.TEXT, "A variable with the password."] = None
    password_command: Annotated[str | None, kinds.COMMAND, "A command that prints it."] = field(
        default=None, repr=False
    )
    oauth2: Annotated[OAuth2 | None, Block(_settings_of(OAuth2)), "Sign in by OAuth2."] = None

    spam_folder: Annotated[str | None, kinds.FOLDER, "By default the server's own."] = None
    unknown_folder: Annotated[str, kinds.FOLDER, "For unsure mail. INBOX turns it off."] = "Unsure"
    bulk_folder: Annotated[
        str | None,
        kinds.FOLDER,
        "For newsletters and notices that you do not read. INBOX turns it off.",
    ] = None
    bulk_takes: Annotated[str, BULK_TAKES, "mailings: every mailing, even those that you read."] = (
        "unread"
    )
    file_into: Annotated[tuple[str, ...], FOLDERS, "Folders for good mail. * is a wildcard."] = ()
    file_when: Annotated[str, FILE_WHEN, "read: file mail only once you have read it."] = "arrived"
    rules: Annotated[
        tuple[OwnerRule, ...],
        RULES,
        "Folders for mail that meets conditions. The first match wins.",
    ] = field(default=(), hash=False)
    ignore: Annotated[tuple[str, ...], FOLDERS, "Folders never to read. * is a wildcard."] = ()
    roles: Annotated[
        Mapping[str, Role],
        MapOf(kinds.folder, ROLE),
        "The roles of folders that it does not recognise. * is a wildcard.",
    ] = field(default_factory=dict, hash=False)
    allow: Annotated[tuple[str, ...], SENDERS, "Senders and domains that are never spam."] = ()
    block: Annotated[tuple[str, ...], SENDERS, "Senders and domains that are always spam."] = ()
    thresholds: Annotated[
        Mapping[str, float],
        MapOf(kinds.category, kinds.THRESHOLD),
        "How many times as likely as the rest spam, good, bulk or a folder must be to win.",
    ] = field(default_factory=dict, hash=False)
    unfiled_is_unknown: Annotated[
        bool, kinds.SWITCH, "Send good mail that fits no folder to the unknown folder."
    ] = False

    poll_interval: Annotated[float, kinds.INTERVAL, "The time between polls."] = 60.0
    settle_time: Annotated[
        float, kinds.DURATION, "How long an uncorrected verdict rests before it counts as agreed."
    ] = 2 * 86400.0
    idle: Annotated[bool, kinds.SWITCH, "false: poll only, and hang up between polls."] = True
    digest: Annotated[str | None, DIGEST, "How often to put a summary in the inbox."] = None
    on_failure: Annotated[
        str | None, kinds.COMMAND, "A command to run once when an account needs a person."
    ] = None

    listed: bool = False  # whether accounts_command names it

    def named(self, name: str) -> Account:
        """With this name, which also takes the place of `{name}` in its login."""
        file, command = self.password_file, self.password_command
        return replace(
            self,
            name=name,
            username=self.username.replace(NAME, name),
            password_file=file and Path(str(file).replace(NAME, name)),
            password_command=command and command.replace(NAME, shlex.quote(name)),
        )

    @property
    def store_path(self) -> Path:
        return self.state_dir / f"{self.name}.sqlite3"

    @property
    def created_folders(self) -> tuple[str, ...]:
        """The destinations that are created and subscribed if the server lacks them."""
        return self.unknown_folder, *filter(None, [self.bulk_folder])

    def where(self, key: str) -> str:
        """One of its settings, as an error names it."""
        return f"{self.config_path}: accounts.{self.name}.{key}"

    def policy(self) -> Policy:
        return Policy(
            Thresholds(self.thresholds, self.unfiled_is_unknown, self.former_names),
            frozenset(map(respelt, self.allow)),
            frozenset(map(respelt, self.block)),
            self.rules,
            self.bulk_folder,
            self.file_when == "read",
            self.bulk_takes == "mailings",
        )


@dataclass(frozen=True)
class Config:
    path: Path
    accounts: dict[str, Account] = field(hash=False)
    metrics: tuple[str, int] | None = None
    accounts_command: str | None = None
    template: Account | None = None  # for the names that the command prints


ACCOUNT = Block(_settings_of(Account))
ALSO_AT_THE_TOP = ("state_dir", "poll_interval", "on_failure")
FILE = Block(
    {
        **{key: ACCOUNT.settings[key] for key in ALSO_AT_THE_TOP},
        "metrics": Setting(kinds.LISTENING_ADDRESS, "Serve Prometheus metrics: port or host:port."),
        "accounts_command": Setting(kinds.COMMAND, "Prints an account's name on each line."),
        "defaults": Setting(ACCOUNT, "Settings shared by all accounts."),
        "accounts": Setting(MapOf(kinds.account_name, ACCOUNT), "The accounts, each by a name."),
    }
)
