import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from click.testing import CliRunner

from mailsorter.cli import COMMANDS, cli


def call(*arguments, **environment):
    return CliRunner().invoke(
        cli, arguments, env=environment, prog_name="mailsorter", catch_exceptions=False
    )


def completions(line):
    place = str(len(line.split(" ")) - 1)
    result = call(_MAILSORTER_COMPLETE="bash_complete", COMP_WORDS=line, COMP_CWORD=place)
    return [choice.partition(",")[2] for choice in result.stdout.split()]


def test_version():
    assert call("--version").stdout == f"mailsorter, version {version('mailsorter')}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_listed_and_has_an_example(name):
    assert f"\n  {name} " in call("--help").stdout
    assert f"mailsorter {name}" in call(name, "--help").stdout.partition("Example")[2]


def test_a_mistyped_command_gets_a_suggestion():
    result = call("stauts")
    assert result.exit_code == 2
    assert "Did you mean status?" in result.stderr


def test_an_option_before_the_command_is_told_its_place():
    assert "after the command's name" in call("--config", "a.yaml", "status").stderr


def test_the_shell_completes_commands_options_and_accounts(sorter):
    assert completions("mailsorter re") == ["report", "retrain", "reset"]
    assert completions("mailsorter --ver") == ["--version"]
    assert completions("mailsorter undo --dr") == ["--dry-run"]
    assert completions(f"mailsorter log --config {sorter.config_file} --account ") == ["pat"]


def test_with_several_accounts_a_command_for_one_asks_which(owner, sorter):
    sorter.add_account("work", owner)
    assert "--account: pat, work" in sorter.command("retrain", exit_code=2).stderr
    assert "Did you mean work?" in sorter.command("log", "--account", "wrok", exit_code=2).stderr


@pytest.mark.parametrize("name", ["status", "log"])
def test_the_quick_commands_load_no_heavy_library(sorter, name):
    call = sorter.call(name)
    imports = subprocess.run([sys.executable, "-X", "importtime", *call[1:]], capture_output=True)
    loaded = {line.rpartition(b"|")[2].strip() for line in imports.stderr.splitlines()}
    assert b"sqlite3" in loaded
    assert not loaded & {b"numpy", b"imapclient", b"jinja2", b"apscheduler"}


def test_output_survives_a_closed_pipe_a_full_disk_and_a_narrow_locale(trained, make):
    trained.puts_in("Junk", make("russian", subject="Бонус"))
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    closed = subprocess.run(trained.call("log"), stdout=writing_end, stderr=subprocess.PIPE)
    os.close(writing_end)
    assert closed.stderr == b""

    with open("/dev/full", "wb") as disk:  # noqa: PTH123
        full = subprocess.run(trained.call("log"), stdout=disk, stderr=subprocess.PIPE)
    assert (full.returncode, full.stderr) == (1, b"Error: No space left on device.\n")

    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    assert rb"\u0411" in subprocess.check_output(trained.call("log"), env=latin)
