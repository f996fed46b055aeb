"""Where the config names a folder that the server lacks, or one that cannot do the job."""

from mailsorter.config import Account, matches
from mailsorter.config.kinds import suggestion
from mailsorter.imap.replies import Listing
from mailsorter.mail.folders import Role
from mailsorter.sorting.layout import NO_DESTINATION, ListedFolder
from mailsorter.sorting.roles import is_listed


def mistakes_in_settings(
    account: Account,
    known: dict[Listing, ListedFolder],
    spam: Listing | None,
    unknown_is_spam: bool,
) -> dict[str, list[str]]:
    paths = [folder.path for folder in known.values()]
    mistakes: dict[str, list[str]] = {}

    def note(key: str, text: str) -> None:
        mistakes.setdefault(key, []).append(f"{account.where(key)}: {text}")

    def absent(name: str) -> str:
        if any(matches(f"{name}/*", path) for path in paths):
            return f'{name} holds only other folders. Did you mean "{name}/*"?'
        return _no_folder(name, paths)

    if account.spam_folder and not spam:
        note("spam_folder", absent(account.spam_folder))
    elif unknown_is_spam:
        advice = "To send unsure mail there too, use `thresholds: {spam: 1}` instead."
        note("unknown_folder", f"{account.unknown_folder} is the spam folder. {advice}")
    for key, patterns in ("ignore", account.ignore), ("roles", account.roles):
        for pattern in patterns:
            if not any(is_listed(listing, [pattern, f"{pattern}/*"]) for listing in known):
                note(key, f"no folder matches {pattern}.{suggestion(pattern, paths)}")
    for pattern in account.file_into:
        found = [folder for listing, folder in known.items() if is_listed(listing, [pattern])]
        if not found:
            note("file_into", absent(pattern))
        elif all(folder.role not in (Role.FILED, Role.INBOX) for folder in found):
            note("file_into", f"{pattern} cannot take good mail: its role is {found[0].role}.")
    return mistakes


def mistakes_in_rules(
    account: Account, ruled: dict[str, ListedFolder | None], paths: list[str]
) -> list[str]:
    texts = {}
    for number, rule in enumerate(account.rules, start=1):
        known, where = ruled[rule.folder], account.where(f"rules.{number}")
        if rule.folder in texts or (not known and rule.folder in account.created_folders):
            continue
        if not known:
            texts[rule.folder] = f"{where}: {_no_folder(rule.folder, paths)}"
        elif known.role in NO_DESTINATION:
            texts[rule.folder] = (
                f"{where}: {known.path} cannot take mail: its role is {known.role}."
            )
    return list(texts.values())


def _no_folder(name: str, paths: list[str]) -> str:
    advice = suggestion(name, paths) or " Create it in your mail client."
    return f"the server has no folder {name}.{advice}"
