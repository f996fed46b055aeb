"""The `mailsorter` command. Each command's module loads only when it is called."""

import gc
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any
lazy import ctypes

import click
from click.shell_completion import CompletionItem

from mailsorter.errors import MailsorterError
from mailsorter.text import printable
lazy from mailsorter.config.kinds import suggestion

M_ARENA_MAX = -8  # in glibc's malloc.h

# The summaries are here so that `--help` need not load NumPy to show them.
COMMANDS = {
    "init": "Write a working config by asking a few questions.",
    "check": "Check the config, log in, and show each folder's role.",
    "login": "Sign in to an account that uses OAuth2.",
    "run": "Sort new mail and learn from drags.",
    "service": "Install the systemd unit that keeps it running.",
    "status": "Show whether each account is alive and learning.",
    "log": "Show what was moved and learned.",
    "explain": "Show why a message got its verdict.",
    "senders": "Show who sends the most, and where their mail goes.",
    "report": "Write an HTML page with plots of the work done.",
    "undo": "Put moved mail back in the inbox.",
    "forget": "Take a lesson back.",
    "retrain": "Rebuild the model from the mailbox, keeping your drags.",
    "reset": "Delete what is stored for an account.",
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

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0].startswith(("--config", "--account")) and not ctx.resilient_parsing:
            ctx.fail("options go after the command's name, as in `mailsorter log --config FILE`.")
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            name = printable(args[0])
            ctx.fail(f"there is no command {name}.{suggestion(name, COMMANDS)}")
        return super().resolve_command(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)
        return [CompletionItem(name, help=COMMANDS[name]) for name in names] + options

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        # Such an argument is fine as a file's name, so it is blamed only if something fails.
        not_utf8 = [one for one in ctx.args if one != one.encode(errors="ignore").decode()]
        try:
            return super().invoke(ctx)
        except UnicodeEncodeError:
            if not not_utf8:
                raise
            ctx.fail(f"{printable(not_utf8[0])} is not UTF-8. Check your terminal's encoding.")
        except MailsorterError as error:
            click.echo("Error: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise  # The reader has seen enough, and click ends quietly.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(printable(f"Error: {place}{error.strerror or error}."), err=True)
            ctx.exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mailsorter", prog_name="mailsorter")
def cli() -> None:
    """Sorts the mail in any IMAP account, and learns from what you drag between folders.

    \b
    Examples:
      mailsorter init                    set up an account
      mailsorter run --once --dry-run    see what it would do
      mailsorter run                     start sorting
      mailsorter undo --help             more about one command
    """
    if not gc.isenabled():  # The command's modules have loaded, and will stay.
        gc.freeze()
        gc.enable()
        # Threads run one at a time, so a heap for each would only hold on to a megabyte more.
        with suppress(AttributeError):  # Only glibc has this.
            ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def main() -> None:
    # The arithmetic is small. A pool of threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Subjects come in scripts that a locale may lack.
        sys.stdout.reconfigure(errors="backslashreplace")
    # By default, the collector spends its time on modules and batches that are still in use.
    gc.disable()
    gc.set_threshold(20_000)
    try:
        cli(prog_name="mailsorter")
    finally:
        with suppress(OSError):  # A failed write has been reported. Python would try it again.
            if sys.stdout:
                sys.stdout.close()
        gc.freeze()  # This skips the last garbage collection, which only slows the exit.
