"""The schema, the example and the docs agree with the code."""

import json
import re
from pathlib import Path
from textwrap import dedent

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

from mailsorter.cli import cli
from mailsorter.config.settings import ACCOUNT, FILE, RULE

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "config.schema.json").read_text())
EXAMPLE = (ROOT / "config.example.yaml").read_text()


def configs_shown():
    yield pytest.param(EXAMPLE, id="example")
    uncommented = re.sub(r"(?m)^( *)# (?= *\w+:( |$))", r"\1", EXAMPLE)
    yield pytest.param(uncommented, id="example with its comments in force")
    for page in ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")):
        for block in re.findall(r"(?s)```ya?ml\n(.*?)```", page.read_text()):
            yield pytest.param(dedent(block), id=page.name)


@pytest.mark.parametrize("text", list(configs_shown()))
def test_every_config_shown_loads_and_fits_the_schema(file, text):
    loaded = file.load(text)
    assert loaded.accounts or loaded.template
    jsonschema.validate(yaml.safe_load(text), SCHEMA)


def test_the_schema_file_is_current():
    printed = CliRunner().invoke(cli, ["schema"]).output
    assert json.loads(printed) == SCHEMA, "Run: mailsorter schema > config.schema.json"


@pytest.mark.parametrize(
    "account",
    [
        *({"hots": "a"}, {"port": 0}, {"security": "ssl"}, {"thresholds": {"spam": 0.5}}),
        *({"rules": [rule]} for rule in ({"header": "a"}, {"unless": {"folder": "a"}})),
    ],
)
def test_the_schema_finds_mistakes(account):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"accounts": {"pat": account}}, SCHEMA)


def test_every_setting_is_in_the_manual():
    blocks = FILE, ACCOUNT, ACCOUNT.settings["oauth2"].kind, RULE
    keys = {key for block in blocks for key in block.settings}
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "docs/config.md").read_text()))
