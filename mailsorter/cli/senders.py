from pathlib import Path

import click

from mailsorter.actions.senders import busiest, unsettle
from mailsorter.cli.options import account_options, chosen_account, json_option
from mailsorter.cli.output import say, say_json, say_table
from mailsorter.store import reading, writing

HEADINGS = ("sender", "messages", "read", "goes to", "why", "unsubscribe")


@click.command()
@account_options
@click.option("--sender", default="", metavar="TEXT", help="Only those with this in the address.")
@click.option(
    "--limit",
    "-n",
    default=20,
    metavar="N",
    type=click.IntRange(0, 1 << 30),
    help="The N who send the most, or all with 0. Default: 20.",
)
@click.option("--forget", metavar="SENDER", help="Unsettle a sender whom a drag has settled.")
@json_option
def senders(
    config_path: Path | None,
    account_name: str | None,
    sender: str,
    limit: int,
    forget: str | None,
    as_json: bool,
) -> None:
    """Show who sends the most, how much of it you read, where it goes and why.

    Senders whom you have lately settled with a drag are shown too. An unsubscribe link is only
    printed, and never followed.

    \b
    Examples:
      mailsorter senders
      mailsorter senders --sender shop.example
      mailsorter senders --forget news@shop.example
    """
    account = chosen_account(config_path, account_name)
    if forget is not None:
        with writing(account.store_path) as store, store.transaction():
            labels = unsettle(account, store, forget)
        say(f"No longer settled: {', '.join(labels)}. The models will judge their next mail.")
        return
    with reading(account.store_path) as store:
        found = busiest(account, store, limit or None, sender)
    if as_json:
        say_json([one._asdict() for one in found])
    elif not found:
        say("No sender matches." if sender else "No senders are known until the first run.")
    else:
        rows = (
            (one.sender, f"{one.messages:,}", f"{one.read_share:.0%}", one.goes_to, one.why, link)
            for one in found
            for link in [one.unsubscribe or ""]
        )
        say_table(HEADINGS, rows)
