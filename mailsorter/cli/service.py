"""`service`: the systemd units, made to run this very copy of mailsorter."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import click

from mailsorter.cli.options import config_option
from mailsorter.cli.output import say
from mailsorter.config import places, private
from mailsorter.errors import MailsorterError, UsageError

SYSTEM_UNITS = Path("/etc/systemd/system")
SYSUSERS = Path("/etc/sysusers.d/mailsorter.conf")
HIDDEN = ("/home", "/root", "/run/user", "/tmp", "/var/tmp")  # by the system units' sandbox

# In the source this is a link to systemd/, and the wheel holds what it points to.
_SOURCES = files("mailsorter") / "units"
_SEARCH = re.compile(r"(?m)^(# env finds.*\n)?ExecStart=/usr/bin/env mailsorter run")

INSTALL_FOR_ALL = (
    "sudo env UV_PYTHON_INSTALL_DIR=/opt/uv/python UV_TOOL_DIR=/opt/uv/tools "
    'UV_TOOL_BIN_DIR=/usr/local/bin "$(command -v uv)" tool install --python 3.15 '
    "--managed-python --compile-bytecode ."
)


@click.command()
@config_option
@click.option("--system", is_flag=True, help="The sandboxed system service, and not your own.")
@click.option("--print", "only_print", is_flag=True, help="Print the unit, and install nothing.")
@click.option("--start", is_flag=True, help="Also start it, now and at every boot.")
def service(config_path: Path | None, system: bool, only_print: bool, start: bool) -> None:
    """Install the systemd unit that keeps this copy of mailsorter running.

    Without --start it starts nothing, and prints the commands that do.

    \b
    Examples:
      mailsorter service --start
      sudo mailsorter service --system
      mailsorter service --system --print
    """
    named = places.named_config(config_path)
    if system:
        _system_service(named or places.SYSTEM_CONFIG, only_print, start)
    elif only_print:
        click.echo("".join(user_unit(named).values()), nl=False)
    else:
        _install_all(user_unit(named))
        commands = [
            "systemctl --user daemon-reload",
            "systemctl --user enable --now mailsorter",
            "loginctl enable-linger",  # It keeps the service running while the owner is logged out.
        ]
        _run_or_show(commands, start)


def _system_service(config_path: Path, only_print: bool, start: bool) -> None:
    name = places.system_unit(config_path)
    if not name or config_path.suffix != ".yaml":
        raise UsageError(f"a system service needs its config in {places.SYSTEM_CONFIG.parent}.")
    hidden = hidden_from_system_units()
    trouble = (
        f"the service's sandbox would hide {hidden} from it. Install mailsorter for all users. "
        f"In its source folder, run:\n  {INSTALL_FOR_ALL}"
    )
    if only_print:
        plain, template = system_units().values()
        click.echo(template if "@" in name else plain, nl=False)
        if hidden:
            say(f"Warning: {trouble}", to_stderr=True)
        return
    if os.geteuid():
        raise UsageError("only root can install a system service. Run this with sudo.")
    if hidden:
        raise UsageError(trouble)
    add_system_user()
    _install_all(system_units())
    _run_or_show(["systemctl daemon-reload", f"systemctl enable --now {name}"], start, "sudo ")


def _run_or_show(commands: list[str], start: bool, sudo: str = "") -> None:
    say("Starting it:" if start else "To start it, now and at every boot:")
    for command in commands:
        say(f"  {sudo}{command}")
        words = command.split()
        if start and (not shutil.which(words[0]) or subprocess.run(words).returncode):
            raise MailsorterError(f"`{command}` failed. With no systemd, use `mailsorter run`.")


def _install_all(units: dict[Path, str]) -> None:
    for path, text in units.items():
        kept = install(path, text)
        say(f"Wrote {path}" + (f", and kept the one that was there as {kept.name}" if kept else ""))


def user_unit(config_path: Path | None) -> dict[Path, str]:
    """Where it belongs, and its text."""
    option = ["--config", str(config_path)] if config_path else []
    folder = places.user_config().parents[1] / "systemd/user"
    return {folder / "mailsorter.service": _unit("user/mailsorter.service", option)}


def system_units() -> dict[Path, str]:
    names = "mailsorter.service", "mailsorter@.service"
    return {SYSTEM_UNITS / name: _unit(name, []) for name in names}


def hidden_from_system_units() -> Path | None:
    """A part of this installation that the service could not see, if there is one."""
    parts = _program()[0], sys.executable, sys.base_prefix, __file__
    ways = (way for part in parts for way in _ways_to(Path(part)))
    return next((way for way in ways if any(map(way.is_relative_to, HIDDEN))), None)


def _ways_to(path: Path) -> Iterator[Path]:
    """The path, and what it becomes as each of its links is followed. All must be in sight."""
    yield path
    if link := next(filter(Path.is_symlink, [*reversed(path.parents), path]), None):
        target = os.path.normpath(link.parent / link.readlink())
        yield from _ways_to(target / path.relative_to(link))


def install(path: Path, text: str) -> Path | None:
    """A file that was there, and differs, is kept. Returns where."""
    path.parent.mkdir(parents=True, exist_ok=True)
    kept = None
    if path.is_file() and path.read_bytes() != text.encode():
        kept = path.replace(f"{path}.old")
    private.replace_file(path, text)
    path.chmod(0o644)
    return kept


def add_system_user() -> None:
    install(SYSUSERS, (_SOURCES / "mailsorter.sysusers").read_text("utf-8"))
    if subprocess.run(["systemd-sysusers", SYSUSERS]).returncode:
        raise MailsorterError("systemd-sysusers could not make the user mailsorter.")


def _unit(name: str, arguments: list[str]) -> str:
    program, *words = _program()
    words += ["run", *arguments]
    if re.search(r"""["'\\\x00-\x1f]""", program):
        raise UsageError(f"systemd cannot run {program}. Install it under a plainer path.")
    # systemd expands variables in the arguments, but not in the program's path.
    command = " ".join(map(_quoted, [program, *(word.replace("$", "$$") for word in words)]))
    return _SEARCH.sub(lambda _: f"ExecStart={command}", (_SOURCES / name).read_text("utf-8"))


def _program() -> list[str]:
    """A link is not followed: uv's outlives the environment that it points into."""
    script = Path(sys.argv[0])
    if script.name == "mailsorter" and script.is_file():
        return [str(script.absolute())]
    return [sys.executable, "-m", "mailsorter"]


def _quoted(word: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f]', lambda m: f"\\x{ord(m[0]):02x}", word).replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.@+-]+", word) else f'"{escaped}"'
