import click

from mailsorter.cli.output import say_json
from mailsorter.config.schema import json_schema


@click.command()
def schema() -> None:
    """Print the config's JSON Schema, for editors.

    \b
    Example:
      mailsorter schema > ~/.config/mailsorter/config.schema.json

    \b
    Then make this the config's first line:
      # yaml-language-server: $schema=config.schema.json
    """
    say_json(json_schema())
