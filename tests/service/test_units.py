"""The unit files, as systemd's own tools judge them."""

import os
import re
import subprocess
from pathlib import Path

import pytest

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
