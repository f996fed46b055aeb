"""Fetching secrets. They are read at each login, so a changed password needs no restart."""

import os
import subprocess
from pathlib import Path

from mailsorter.config.settings import Account
from mailsorter.errors import AccountError

COMMAND_TIMEOUT = 60  # seconds: long enough to unlock a password manager


def read_password(account: Account) -> str:
    if account.password_file:
        return read_secret_file(account.password_file, account.config_path)
    if account.password_command:
        output = _run(account.password_command, account.config_path.parent)
        return _first_line(output, "the output of password_command")
    if account.password_env:
        # The name is not shown: it may be the password, put under the wrong key.
        value = os.environb.get(os.fsencode(account.password_env), b"")
        return _first_line(value, "the environment variable that password_env names")
    return _first_line((account.password or "").encode(), "the password")


def read_secret_file(path: Path, config_path: Path) -> str:
    places = [path, *_systemd_credentials(path, config_path.parent)]
    readable = next((place for place in places if os.access(place, os.R_OK)), path)
    try:
        return _first_line(readable.read_bytes(), str(path))
    except OSError as error:
        raise AccountError(f"cannot read the secret in {path}: {error.strerror}.") from None


def _systemd_credentials(path: Path, config_folder: Path) -> list[Path]:
    """Where LoadCredential puts a file: loaded by its own name, or with the config's folder."""
    credentials = os.environ.get("CREDENTIALS_DIRECTORY")
    if not credentials:
        return []
    inside = path.is_relative_to(config_folder)
    name = "_".join(path.relative_to(config_folder).parts) if inside else path.name
    return [Path(credentials, name), Path(credentials, f"mailsorter_{name}")]


def _run(command: str, folder: Path) -> bytes:
    """The command's output. Neither it nor its errors are shown, as either may hold the secret."""
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=COMMAND_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise AccountError(f"password_command did not end in {COMMAND_TIMEOUT} seconds.") from None
    except OSError as error:
        raise AccountError(f"password_command could not start: {error.strerror}.") from None
    if done.returncode:
        raise AccountError(
            f"password_command exited with {done.returncode}. Run it in {folder} to see why."
        )
    return done.stdout


def _first_line(content: bytes, source: str) -> str:
    try:
        line = content.decode("utf-8-sig").partition("\n")[0].removesuffix("\r")
    except UnicodeDecodeError:
        raise AccountError(f"{source} is not UTF-8 text.") from None
    if not line:
        raise AccountError(f"{source} is empty or missing.")
    return line
