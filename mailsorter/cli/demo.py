import signal
from contextlib import suppress
from pathlib import Path

import click

from mailsorter.errors import UsageError
from mailsorter.mail.files import read_corpus

LONGEST_MESSAGE = 1 << 20


@click.command()
@click.option("--keep", is_flag=True, help="Keep running, so that you can use a mail client on it.")
@click.option(
    "--corpus",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Use real mail: a folder of INBOX.mbox, Junk.mbox and any other <Folder>.mbox.",
)
def demo(keep: bool, corpus: Path | None) -> None:
    """Watch the daemon work against a built-in mail server.

    It needs no account and no config, listens only on this machine, and leaves nothing behind.

    \b
    Examples:
      mailsorter demo
      mailsorter demo --keep
      mailsorter demo --corpus ~/corpora/spamassassin
    """
    try:
        from mailsorter.demo import story
        from mailsorter.demo.screen import Screen
        from mailsorter.demo.stage import set_stage
    except ModuleNotFoundError as error:
        raise UsageError(
            f"The demo needs {error.name}. In the source folder, run `make demo`, "
            "or `uv tool install --python 3.15 --force '.[demo]'`."
        ) from error

    mail = read_corpus(corpus, LONGEST_MESSAGE) if corpus else None
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the daemon is stopped too
    with suppress(KeyboardInterrupt), set_stage() as stage:
        screen = Screen()
        if mail:
            story.play_corpus(stage, screen, mail)
        else:
            story.play_made_up(stage, screen)
        if keep:
            story.keep_running(stage, screen)
        else:
            story.point_onward(screen)
