"""Installed with uv, it sorts mail. Its libraries come from the tests' own Python."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from uv import find_uv_bin

PROJECT = Path(__file__).parents[2]
OFFLINE = ["--quiet", "--offline", "--no-build-isolation", "--no-cache", "--python", sys.executable]


def run(*call, **options):
    return subprocess.check_output(call, text=True, **options)


def wheel(folder):
    run(find_uv_bin(), "build", *OFFLINE, "--wheel", "--out-dir", folder, PROJECT)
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
    places = {"UV_TOOL_DIR": site / "tools", "UV_TOOL_BIN_DIR": site / "bin"}
    libraries = {"PYTHONPATH": sysconfig.get_path("purelib")}
    elsewhere = {"cwd": tmp_path, "env": os.environ | places | libraries}
    needs = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["dependencies"]
    (left_out := tmp_path / "left-out.txt").write_text("\n".join(needs))
    install = "tool", "install", *OFFLINE, "--excludes", left_out
    run(find_uv_bin(), *install, source(tmp_path / "source"), **elsewhere)
    python = site / "tools/mailsorter/bin/python"
    assert str(site) in run(python, "-c", "import mailsorter as m; print(m)", **elsewhere)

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


@pytest.mark.parametrize("target", ["demo", "test"])
def test_with_no_python_make_says_in_one_line_how_to_get_it(tmp_path, target):
    for name in "Makefile", "pyproject.toml", ".python-version":
        shutil.copy(PROJECT / name, tmp_path)
    call = "make", target, "PYTHON=missing-python"
    done = subprocess.run(
        call, cwd=tmp_path, env={"PATH": os.defpath}, capture_output=True, text=True
    )
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode and "uv python install 3.15" in line
