"""Fetching secrets. They are read at each login, so a changed password needs no restart."""

import os
from pathlib import Path
lazy import subprocess

from mailsorter.config.places import system_unit
from mailsorter.config.settings import Account
from mailsorter.errors import AccountError

COMMAND_TIMEOUT = 60  # seconds: long enough to unlock a password manager
ENCRYPTED_CREDENTIALS = Path("/etc/credstore.encrypted")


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
    readable = next((place for place in places if os.access(place, os.R_OK)), None)
    encrypted = ENCRYPTED_CREDENTIALS / _credential_name(path, config_path.parent)
    if not readable and system_unit(config_path) and os.access(encrypted, os.R_OK):
        return _first_line(_decrypted(encrypted), str(encrypted))
    try:
        return _first_line((readable or path).read_bytes(), str(path))
    except OSError as error:
        advice = _restart_advice(path, config_path)
        raise AccountError(f"cannot read the secret in {path}: {error.strerror}.{advice}") from None


def restart_advice(account: Account) -> str:
    """A sentence to follow a refused login, if the secret is one that a reload cannot read anew."""
    file = account.oauth2.client_secret_file if account.oauth2 else account.password_file
    return _restart_advice(file, account.config_path) if file else ""


def _restart_advice(file: Path, config_path: Path) -> str:
    if not os.environ.get("CREDENTIALS_DIRECTORY") or os.access(file, os.R_OK):
        return ""
    unit = system_unit(config_path) or "mailsorter"
    return (
        f" The service gets {file.name} only as it starts, so a reload will not see a change to "
        f"it. After one, run: sudo systemctl restart {unit}"
    )


def _decrypted(credential: Path) -> bytes:
    """For an administrator's command, to which systemd hands no credentials."""
    done = subprocess.run(["systemd-creds", "decrypt", credential, "-"], capture_output=True)
    if done.returncode:
        why = done.stderr.decode(errors="replace").strip()
        raise AccountError(f"systemd-creds cannot decrypt {credential}: {why}")
    return done.stdout


def _systemd_credentials(path: Path, config_folder: Path) -> list[Path]:
    """Where LoadCredential puts a file: loaded by its own name, or with the config's folder."""
    credentials = os.environ.get("CREDENTIALS_DIRECTORY")
    if not credentials:
        return []
    name = _credential_name(path, config_folder)
    return [Path(credentials, name), Path(credentials, f"mailsorter_{name}")]


def _credential_name(path: Path, config_folder: Path) -> str:
    inside = path.is_relative_to(config_folder)
    return "_".join(path.relative_to(config_folder).parts) if inside else path.name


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
