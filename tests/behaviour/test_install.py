"""Installed outside the checkout, it sorts mail. Its libraries come from the tests' own Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip"]
OFFLINE = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]


def run(*call, **options):
    return subprocess.check_output(call, text=True, **options)


def wheel(folder):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, PROJECT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    skipped = shutil.ignore_patterns(".*", "__pycache__")
    shutil.copytree(PROJECT, folder, symlinks=True, ignore=skipped)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *author, "commit", "--no-gpg-sign", "--message", "Test", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_sorts_mail(owner, sorter, tmp_path, source):
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--target", site, source(tmp_path / "source"))
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert str(site) in run(sys.executable, "-c", "import mailsorter as m; print(m)", **elsewhere)

    owner.put_history()
    spam = owner.receive("pills")
    options = ["--once", "--backlog", "--config", sorter.config_file]
    run(site / "bin/mailsorter", "run", *options, **elsewhere)
    assert owner.where(spam) == "Junk"

    unit = tmp_path / "mailsorter.service"
    unit.write_text(run(site / "bin/mailsorter", "service", "--print", **elsewhere))
    assert f"ExecStart={site}/bin/mailsorter run" in unit.read_text()
    verify = "systemd-analyze", "--user", "verify", unit
    private = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    assert "mailsorter" not in run(*verify, env=private, stderr=subprocess.STDOUT)
