"""The settings as a JSON Schema, for completion and checks in an editor."""

from mailsorter.config.kinds import Block, Blocks, Kind, ListOf, Scalar, Schema
from mailsorter.config.settings import ACCOUNT, FILE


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
