import os
from pathlib import Path

import click

from mailsorter.actions import units
from mailsorter.cli.options import config_option
from mailsorter.cli.output import say
from mailsorter.config import places
from mailsorter.errors import UsageError

INSTALL_FOR_ALL = (
    "sudo env UV_PYTHON_INSTALL_DIR=/opt/uv/python UV_TOOL_DIR=/opt/uv/tools "
    'UV_TOOL_BIN_DIR=/usr/local/bin "$(command -v uv)" tool install --python 3.15 '
    "--managed-python --compile-bytecode ."
)


@click.command()
@config_option
@click.option("--system", is_flag=True, help="The sandboxed system service, and not your own.")
@click.option("--print", "only_print", is_flag=True, help="Print the unit, and install nothing.")
def service(config_path: Path | None, system: bool, only_print: bool) -> None:
    """Install the systemd unit that keeps this copy of mailsorter running.

    It starts nothing, and prints the commands that do.

    \b
    Examples:
      mailsorter service
      sudo mailsorter service --system
      mailsorter service --system --print
    """
    named = places.named_config(config_path)
    if system:
        _system_service(named or places.SYSTEM_CONFIG, only_print)
    elif only_print:
        click.echo("".join(units.user_unit(named).values()), nl=False)
    else:
        _install(units.user_unit(named))
        say("To start it, and to keep it running while you are logged out:")
        say("  systemctl --user daemon-reload")
        say("  systemctl --user enable --now mailsorter")
        say("  loginctl enable-linger")


def _system_service(config_path: Path, only_print: bool) -> None:
    name = places.system_unit(config_path)
    if not name or config_path.suffix != ".yaml":
        raise UsageError(f"a system service needs its config in {places.SYSTEM_CONFIG.parent}.")
    hidden = units.hidden_from_system_units()
    trouble = (
        f"the service's sandbox would hide {hidden} from it. Install mailsorter for all users. "
        f"In its source folder, run:\n  {INSTALL_FOR_ALL}"
    )
    if only_print:
        plain, template = units.system_units().values()
        click.echo(template if "@" in name else plain, nl=False)
        if hidden:
            say(f"Warning: {trouble}", to_stderr=True)
        return
    if os.geteuid():
        raise UsageError("only root can install a system service. Run this with sudo.")
    if hidden:
        raise UsageError(trouble)
    units.add_system_user()
    _install(units.system_units())
    say("To start it:")
    say("  sudo systemctl daemon-reload")
    say(f"  sudo systemctl enable --now {name}")


def _install(files: dict[Path, str]) -> None:
    for path, text in files.items():
        kept = units.install(path, text)
        say(f"Wrote {path}" + (f", and kept the one that was there as {kept.name}" if kept else ""))
