"""Where the config and the state are when nobody says."""

import os
import shlex
from pathlib import Path

from mailsorter.errors import UsageError

SYSTEM_CONFIG = Path("/etc/mailsorter/config.yaml")
SYSTEM_STATE = Path("/var/lib/mailsorter")


def find(path: Path | None) -> Path:
    """The config to use. `path` is what `--config` gave."""
    if named := named_config(path):
        return named
    for usual in user_config(), SYSTEM_CONFIG:
        if os.access(usual, os.F_OK):
            return usual
    raise UsageError(
        f"there is no config at {user_config()} or {SYSTEM_CONFIG}. "
        "Run `mailsorter init` to write one, or name one with --config."
    )


def named_config(path: Path | None) -> Path | None:
    name = path or os.environ.get("MAILSORTER_CONFIG")
    return absolute(name, Path()) if name else None


def user_config() -> Path:
    return _xdg_folder("XDG_CONFIG_HOME", "~/.config") / "config.yaml"


def system_unit(config_path: Path) -> str | None:
    """The name of the system unit that runs this config, if one does."""
    if config_path.parent != SYSTEM_CONFIG.parent:
        return None
    return "mailsorter" if config_path == SYSTEM_CONFIG else f"mailsorter@{config_path.stem}"


def default_state_dir(config_path: Path) -> Path:
    if from_systemd := os.environ.get("STATE_DIRECTORY"):
        return absolute(from_systemd.split(":")[0], Path())
    if unit := system_unit(config_path):  # An administrator's command must find the same state.
        return SYSTEM_STATE.with_name(unit.replace("@", "-"))
    return _xdg_folder("XDG_STATE_HOME", "~/.local/state")


def command_line(config_path: Path, *words: str) -> str:
    """What a person must type to run a mailsorter command on this config."""
    sudo = ["sudo"] if system_unit(config_path) else []
    usual = config_path in (user_config(), SYSTEM_CONFIG)
    option = [] if usual else ["--config", str(config_path)]
    return shlex.join([*sudo, "mailsorter", *words, *option])


def absolute(path: str | Path, start: Path) -> Path:
    # Unlike Path's, this expanduser does not raise for a user with no home.
    expanded = os.path.expanduser(os.path.expandvars(path))  # noqa: PTH111
    return Path(os.path.normpath((start / expanded).absolute()))


def _xdg_folder(variable: str, default: str) -> Path:
    return absolute(os.environ.get(variable) or default, Path()) / "mailsorter"
