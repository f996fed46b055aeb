"""The `mailsorter` command. Each command's module loads only when it is called."""

import os
from importlib import import_module
from typing import Any

import click

from mailsorter.errors import MailsorterError, UsageError
from mailsorter.text import printable

# The summaries are here so that `--help` need not load NumPy to show them.
COMMANDS = {
    "init": "Write a working config by asking a few questions.",
    "check": "Check the config, log in, and show each folder's role.",
    "login": "Sign in to an account that uses OAuth2.",
    "run": "Sort new mail and learn from drags.",
    "status": "Show whether each account is alive and learning.",
    "log": "Show what was moved and learned.",
    "explain": "Show why a message got its verdict.",
    "report": "Write an HTML page with plots of the work done.",
    "undo": "Put moved mail back in the inbox.",
    "forget": "Take a lesson back.",
    "retrain": "Rebuild the model from the mailbox, keeping your drags.",
    "train": "Learn from mail files.",
    "classify": "Judge mail files.",
    "evaluate": "Measure accuracy on a corpus or on your own mailbox.",
    "schema": "Print the config's JSON Schema, for editors.",
    "demo": "Watch the daemon work against a built-in mail server.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MailsorterError as error:
            click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mailsorter", prog_name="mailsorter")
def cli() -> None:
    """Sorts the mail in any IMAP account, and learns from what you drag between folders.

    \b
    Examples:
      mailsorter init                    set up an account
      mailsorter run --once --dry-run    see what it would do
      mailsorter run                     start sorting
    """


def main() -> None:
    # The arithmetic is small. A pool of threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    cli(prog_name="mailsorter")
