"""A config file -> accounts: the defaults are merged in, and settings are checked together."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mailsorter.config.kinds import is_loopback, suggestion
from mailsorter.config.places import absolute, default_state_dir
from mailsorter.config.reader import BROKEN, Keys, Mistake, Reader
from mailsorter.config.settings import (
    ALSO_AT_THE_TOP,
    CONDITIONS,
    CREDENTIALS,
    NAME,
    OAUTH2_PROVIDERS,
    PORTS,
    Account,
    Config,
    OAuth2,
)
from mailsorter.errors import UsageError
from mailsorter.mail.folders import INBOX, Role, matches
from mailsorter.policy.owner_rules import Condition, OwnerRule
from mailsorter.policy.verdict import CATEGORIES
from mailsorter.text import plural, printable

Values = dict[str, Any]

DEFAULTS = ("defaults",)

# What editors and web pages leave in a file. YAML's own complaints do not name these.
NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()
STRAYS = {
    rb" *\t": "YAML does not allow a tab here. Indent with spaces.",
    rb" *([\w.@-]+:)?" + NO_BREAK_SPACE: "this has a no-break space. Type a plain one.",
    rb"```": "this is a Markdown fence. Remove the line.",
}


def load(path: Path) -> Config:
    """Read the config, or raise a UsageError that lists all of its mistakes."""
    path = absolute(path, Path())
    try:
        return parse(path.read_bytes(), path)
    except OSError as error:
        raise UsageError(f"cannot read the config {path}: {error.strerror}.") from None


def parse(source: bytes, path: Path) -> Config:
    config, reader = _parse(source, path)
    if config:
        return config
    if strays := _strays(source):
        # To find the other mistakes too, read it at the width of tab that makes the most sense.
        mended = re.sub(rb"(?m)^```.*", b"", source).replace(NO_BREAK_SPACE, b" ")
        others = (_parse(mended.expandtabs(width), path)[1] for width in (2, 4, 8))
        reader = min(others, key=lambda other: (-len(other.lines), len(other.mistakes)))
    mistakes = sorted({*strays, *reader.mistakes})
    lines = [printable(f"{path}:{line}: {text}") for line, text in mistakes]
    heading = [f"the config has {plural(len(lines), 'mistake')}:"] if len(lines) > 1 else []
    raise UsageError("\n".join(heading + lines))


def _strays(source: bytes) -> list[Mistake]:
    return [
        Mistake(number, advice)
        for number, line in enumerate(source.splitlines(), start=1)
        for pattern, advice in STRAYS.items()
        if re.match(pattern, line)
    ]


def _parse(source: bytes, path: Path) -> tuple[Config | None, Reader]:
    reader = Reader(path.parent)
    top = reader.read_file(source) or {}
    if top is BROKEN or BROKEN in (top.get("accounts"), top.get("defaults")):
        return None, reader
    command = top.get("accounts_command")
    if not (top.get("accounts") or command) and not reader.mistakes:
        reader.complain(("accounts",), "there are none. `mailsorter init` writes an example.")

    shared = _merge({key: top.get(key) for key in ALSO_AT_THE_TOP}, top.get("defaults") or {})
    blocks: dict[Keys, Any] = {
        ("accounts", n): own for n, own in (top.get("accounts") or {}).items()
    }
    _check_names(reader, [keys[-1] for keys in blocks])
    if command:
        blocks[DEFAULTS] = {}  # They must make a whole account by themselves.
        _check_login_varies(reader, shared)
    state_dir = default_state_dir(path)
    merged = {}
    for keys, own in blocks.items():
        if own is not BROKEN:
            merged[keys] = values = _merge(shared, own or {})
            values.setdefault("state_dir", state_dir)
            _check_account(reader, keys, values)
    _check_thresholds(reader, merged)
    if reader.mistakes:
        return None, reader
    template = _account(path, merged.pop(DEFAULTS) | {"listed": True}) if command else None
    accounts = {name: _account(path, values).named(name) for (_, name), values in merged.items()}
    return Config(path, accounts, top.get("metrics"), command, template), reader


def _merge(shared: Values, own: Values) -> Values:
    """The account's own value wins, and an empty one brings back the built-in default."""
    if any(own.get(key) for key in CREDENTIALS):
        shared = {key: value for key, value in shared.items() if key not in CREDENTIALS}
    merged = shared | own
    for key in "thresholds", "roles", "oauth2":
        if isinstance(own.get(key), dict):
            inherited = shared[key] if isinstance(shared.get(key), dict) else {}
            merged[key] = _without_empty(inherited | own[key])
    return _without_empty(merged)


def _without_empty(values: Values) -> Values:
    return {key: value for key, value in values.items() if value is not None}


def _source_of(reader: Reader, account: Keys, *keys: str) -> Keys:
    """Where a setting of this account was written."""
    return (*account, *keys) if (*account, *keys) in reader.lines else ("defaults", *keys)


def _check_account(reader: Reader, account: Keys, values: Values) -> None:
    credentials = [key for key in CREDENTIALS if values.get(key)]
    if not reader.misspelt & {(), DEFAULTS, account}:  # or one slip would count twice
        for key in "host", "username":
            if key not in values:
                reader.complain(account, f"needs a {key}.")
        if not credentials:
            reader.complain(account, f"needs one of {', '.join(CREDENTIALS)}.")
    if len(credentials) > 1:
        keys = _source_of(reader, account, credentials[-1])
        reader.complain(keys, f"cannot be used with {credentials[0]}. Keep one of the two.")

    host = values.get("host", BROKEN)
    if values.get("security") == "none" and host is not BROKEN and not is_loopback(host):
        reader.complain(
            _source_of(reader, account, "security"),
            f"none would send the password to {host} unencrypted. Use tls or starttls.",
        )
    spam = values.get("spam_folder", BROKEN)
    if spam is not BROKEN and spam in (INBOX, values.get("unknown_folder", Account.unknown_folder)):
        keys = _source_of(reader, account, "spam_folder")
        reader.complain(keys, "must differ from the inbox and from unknown_folder.")
    if values.get("bulk_folder") == INBOX:
        del values["bulk_folder"]
    elif isinstance(values.get("bulk_folder"), str):
        _check_bulk_folder(reader, _source_of(reader, account, "bulk_folder"), values)
    if isinstance(values.get("rules"), tuple):
        values["rules"] = _read_rules(reader, _source_of(reader, account, "rules"), values["rules"])
    if isinstance(values.get("roles"), dict):
        _check_roles(reader, account, values)
    if isinstance(values.get("oauth2"), dict):
        _check_oauth2(reader, _source_of(reader, account, "oauth2"), values["oauth2"])


def _read_rules(reader: Reader, keys: Keys, blocks: Sequence[Any]) -> tuple[OwnerRule, ...]:
    rules = []
    for number, block in enumerate(blocks, start=1):
        here = (*keys, str(number))
        if not _is_whole(reader, here, block):
            continue
        if "folder" not in block:
            reader.complain(here, "needs a folder.")
        elif len(block) == 1:
            reader.complain(here, f"needs a condition: one or more of {', '.join(CONDITIONS)}.")
        else:
            unless = _conditions(block.get("unless", {}))
            rules.append(rule := OwnerRule(block["folder"], _conditions(block), unless))
            if rule.stops_itself:
                reader.complain((*here, "unless"), "stops all the mail that the rule would match.")
    return tuple(rules)


def _is_whole(reader: Reader, keys: Keys, block: Any) -> bool:
    """An empty condition would always hold, and so move far more than was meant."""
    if block is BROKEN or keys in reader.misspelt:
        return False
    for key, value in block.items():
        if isinstance(value, dict) and not _is_whole(reader, (*keys, key), value):
            return False
        if value in (None, (), {}):
            reader.complain((*keys, key), "is empty. Fill it in, or remove it.")
            return False
    return BROKEN not in block.values()


def _conditions(block: Values) -> tuple[Condition, ...]:
    conditions = []
    for key in filter(block.__contains__, CONDITIONS):
        if isinstance(value := block[key], dict):
            conditions += [Condition.of(key, [text], name) for name, text in value.items()]
        else:
            conditions.append(Condition.of(key, value if isinstance(value, tuple) else [value]))
    return tuple(conditions)


def _check_login_varies(reader: Reader, shared: Values) -> None:
    """Accounts that shared a mailbox would take each other's moves for drags."""
    if isinstance(username := shared.get("username"), str) and NAME not in username:
        advice = f'With accounts_command it must hold {NAME}, as in "{NAME}*master".'
        reader.complain((*DEFAULTS, "username"), f"is the same for every account. {advice}")


def _check_oauth2(reader: Reader, keys: Keys, values: Values) -> None:
    if keys in reader.misspelt:
        return
    if "client_id" not in values:
        reader.complain(keys, "needs a client_id.")
    if "client_secret" in values and "client_secret_file" in values:
        reader.complain(keys, "takes a client_secret or a client_secret_file, not both.")
    has_start = "authorize_url" in values or "device_url" in values
    if "provider" not in values and not (has_start and "token_url" in values):
        reader.complain(keys, "needs a provider, or a token_url and authorize_url or device_url.")


def _check_bulk_folder(reader: Reader, keys: Keys, values: Values) -> None:
    others = values.get("unknown_folder", Account.unknown_folder), values.get("spam_folder")
    if values["bulk_folder"].casefold() in [str(other).casefold() for other in others if other]:
        reader.complain(keys, "must differ from unknown_folder and spam_folder.")
    elif values["bulk_folder"].lower() in ("true", "false", "yes", "no", "on", "off", "none"):
        # Otherwise `off` would create a folder of that name, and move mail to it.
        reader.complain(keys, "must name a folder, such as Later. To turn it off, write INBOX.")


def _check_roles(reader: Reader, account: Keys, values: Values) -> None:
    """The inbox and the folders that mail is sent to have their roles already."""
    taken = [
        (INBOX, "the inbox", None),
        (values.get("unknown_folder", Account.unknown_folder), "unknown_folder", None),
        (values.get("spam_folder"), "spam_folder", Role.SPAM),
        (values.get("bulk_folder"), "bulk_folder", None),
    ]
    for path, role in values["roles"].items():
        for other, what, fitting in taken:
            is_same = isinstance(other, str) and other.casefold() == path.casefold()
            if is_same and role not in (fitting, BROKEN):
                keys = _source_of(reader, account, "roles", path)
                reader.complain(keys, f"is {what}, and can have no other role.")


def _check_names(reader: Reader, names: list[str]) -> None:
    """Some file systems would give Pat and pat one store."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name.casefold(), name)) != name:
            reader.complain(("accounts", name), f"differs from {other} only in case. Rename one.")


def _check_thresholds(reader: Reader, accounts: dict[Keys, Values]) -> None:
    """A threshold that no account can use is a misspelling."""
    usable: dict[Keys, set[str]] = {}
    for account, values in accounts.items():
        folders = values.get("file_into", ())
        if BROKEN in (folders, values.get("thresholds")) or account in reader.misspelt:
            continue
        for category in values.get("thresholds", ()):
            keys = _source_of(reader, account, "thresholds", category)
            usable.setdefault(keys, {*CATEGORIES, INBOX}).update(folders)
    for keys, patterns in usable.items():
        if not any(matches(pattern, keys[-1]) for pattern in patterns):
            advice = suggestion(keys[-1], sorted(patterns))
            reader.complain(keys, f"is not spam, good, bulk or a folder in file_into.{advice}")


def _account(path: Path, values: Values) -> Account:
    values.setdefault("port", PORTS[values.get("security", Account.security)])
    if block := values.get("oauth2"):
        tenant = block.get("tenant", OAuth2.tenant)
        usual = OAUTH2_PROVIDERS.get(block.get("provider"), {})
        filled = {key: value.format(tenant=tenant) for key, value in usual.items()}
        values["oauth2"] = OAuth2(**filled | block)
    return Account(name=NAME, config_path=path, **values)
