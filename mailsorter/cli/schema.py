import click

from mailsorter.cli.output import say_json
from mailsorter.config.kinds import Block, Blocks, Kind, ListOf, Scalar, Schema
from mailsorter.config.settings import ACCOUNT, FILE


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


def json_schema() -> Schema:
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "mailsorter config",
        **_block(FILE),
        "anyOf": [{"required": ["accounts"]}, {"required": ["accounts_command"]}],
        "definitions": {"account": _block(ACCOUNT)},
    }


def _schema(kind: Kind) -> Schema:
    if isinstance(kind, Scalar):
        return kind.schema
    if isinstance(kind, ListOf):
        return {"anyOf": [{"type": "array", "items": kind.item.schema}, kind.item.schema]}
    if isinstance(kind, Blocks):
        return {"type": "array", "items": _block(kind.item), "maxItems": kind.most}
    if isinstance(kind, Block):
        return {"allOf": [{"$ref": "#/definitions/account"}]} if kind is ACCOUNT else _block(kind)
    return {"type": "object", "additionalProperties": _schema(kind.value)}


def _block(block: Block) -> Schema:
    """No key is required, because `defaults` may supply any of them."""
    properties = {
        key: {"description": setting.description, **_schema(setting.kind)}
        for key, setting in block.settings.items()
    }
    return {"type": "object", "properties": properties, "additionalProperties": False}
