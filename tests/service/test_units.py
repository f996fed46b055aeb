"""The unit files, as systemd's own tools judge them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from mailsorter.cli import cli
from mailsorter.cli.service import INSTALL_FOR_ALL
from mailsorter.config import places

UNITS = Path(__file__).parents[2] / "systemd"
# Only root can check as the system's manager where systemd has never run.
SYSTEM = "--system" if os.geteuid() == 0 or Path("/run/systemd").exists() else "--user"
SYSTEM_UNITS = ["mailsorter.service", "mailsorter@.service"]


def run(*call, **environment):
    done = subprocess.run(call, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def settings_of(unit):
    return re.findall(r"(?m)^(\w+)=(.*)$", (UNITS / unit).read_text())


@pytest.mark.parametrize("unit", [*SYSTEM_UNITS, "user/mailsorter.service"])
def test_systemd_has_no_complaint(unit, tmp_path):
    manager = SYSTEM if unit in SYSTEM_UNITS else "--user"
    said = run("systemd-analyze", manager, "verify", UNITS / unit, XDG_RUNTIME_DIR=str(tmp_path))
    assert "mailsorter" not in said  # A misspelt key is only a warning.


@pytest.mark.parametrize("unit", SYSTEM_UNITS)
def test_the_sandbox_scores_two_or_better(unit, tmp_path):
    check = SYSTEM, "security", "--offline=true", "--threshold=20", UNITS / unit
    run("systemd-analyze", *check, XDG_RUNTIME_DIR=str(tmp_path))


@pytest.mark.parametrize("unit", SYSTEM_UNITS)
def test_an_administrators_commands_find_the_services_state(unit, monkeypatch):
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    settings = {key: value.replace("%i", "east") for key, value in settings_of(unit)}
    config = Path(settings["ExecStart"].split()[-1])
    assert places.default_state_dir(config) == Path("/var/lib", settings["StateDirectory"])


def test_the_template_differs_only_in_its_names():
    plain, template = map(settings_of, SYSTEM_UNITS)
    different = {key for key, _ in set(plain) ^ set(template)}
    assert different == {"Description", "ExecStart", "StateDirectory", "SyslogIdentifier"}


def test_the_sysusers_file_makes_the_units_user(tmp_path):
    (tmp_path / "etc").mkdir()
    said = run("systemd-sysusers", "--dry-run", "--root", tmp_path, UNITS / "mailsorter.sysusers")
    assert f"Creating user '{dict(settings_of('mailsorter.service'))['User']}'" in said


def service(*arguments, exit_code=0):
    result = CliRunner().invoke(cli, ["service", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


@pytest.fixture
def program(tmp_path, monkeypatch):
    """The running `mailsorter`, at a path that systemd would misread if it were not quoted."""
    (path := tmp_path / "100% $mine/mailsorter").parent.mkdir()
    path.touch(mode=0o755)
    monkeypatch.setattr(sys, "argv", [str(path)])
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return path


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--config", "/a b/c.yaml"],
        ["--system"],
        ["--system", "--config", "/etc/mailsorter/e.yaml"],
    ],
)
def test_a_printed_unit_runs_this_program(program, tmp_path, arguments):
    unit = tmp_path / ("mailsorter@.service" if len(arguments) == 3 else "mailsorter.service")
    unit.write_text(service("--print", *arguments).stdout)
    assert "100%% $mine/mailsorter" in unit.read_text()
    manager = SYSTEM if "--system" in arguments else "--user"
    said = run("systemd-analyze", manager, "verify", unit, XDG_RUNTIME_DIR=str(tmp_path))
    assert "mailsorter" not in said  # It also looks for the program.
    assert not (tmp_path / "config").exists()


def test_it_installs_what_it_prints_and_keeps_an_edited_unit(program, tmp_path):
    unit = tmp_path / "config/systemd/user/mailsorter.service"
    assert "systemctl --user enable --now mailsorter" in service().stdout
    unit.write_text("edited")
    for _ in range(2):
        service()
    assert unit.read_text() == service("--print").stdout
    assert unit.with_suffix(".service.old").read_text() == "edited"


def test_it_starts_the_service_if_asked_and_stops_at_a_failure(program, tmp_path, monkeypatch):
    (programs := tmp_path / "programs").mkdir()
    (programs / "systemctl").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n')
    (programs / "systemctl").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    service()
    assert not (tmp_path / "calls").exists()
    assert "`loginctl enable-linger` failed" in service("--start", exit_code=1).stderr
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls == ["--user daemon-reload", "--user enable --now mailsorter"]


def test_no_system_unit_is_installed_for_a_program_that_its_sandbox_hides(
    program, tmp_path, monkeypatch
):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr("mailsorter.cli.service.HIDDEN", [tmp_path])
    monkeypatch.setattr("mailsorter.cli.service.SYSTEM_UNITS", tmp_path / "etc")
    monkeypatch.setattr("mailsorter.cli.service.SYSUSERS", tmp_path / "etc/sysusers")
    assert "sandbox would hide" in service("--system", exit_code=2).stderr
    assert not (tmp_path / "etc").exists()


@pytest.mark.parametrize("start", ["home/python", "opt/python", "opt/folder/python", "usr/python"])
def test_nor_for_an_interpreter_that_is_reached_through_a_home(
    program, tmp_path, monkeypatch, start
):
    for folder in "usr", "home", "opt":
        (tmp_path / folder).mkdir()
    (tmp_path / "usr/python").touch()
    (tmp_path / "home/python").symlink_to("../usr/python")
    (tmp_path / "home/folder").symlink_to(tmp_path / "usr")
    (tmp_path / "opt/python").symlink_to("../home/python")
    (tmp_path / "opt/folder").symlink_to(tmp_path / "home/folder")
    monkeypatch.setattr("mailsorter.cli.service.HIDDEN", [tmp_path / "home"])
    monkeypatch.setattr(sys, "executable", str(tmp_path / start))
    said = service("--system", "--print").stderr
    assert (f"would hide {tmp_path}/home/" in said) == (start != "usr/python")


def test_it_advises_the_install_that_the_manual_has():
    page = (UNITS.parent / "docs/service.md").read_text()
    assert INSTALL_FOR_ALL in re.sub(r"\\\n *", "", page)
