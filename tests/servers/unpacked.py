"""Running a server that `make` has unpacked into .tools, and not installed."""

import atexit
import contextlib
import functools
import re
import secrets
import shutil
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools"


@functools.cache
def runnable_copy(name):
    """A copy of the unpacked `usr`, where an unprivileged user can reach it, or None."""
    if not (TOOLS / name).exists():
        return None
    usr = _folder_as_short_as_usr_lib()
    atexit.register(shutil.rmtree, usr, ignore_errors=True)
    skipped = shutil.ignore_patterns("share")
    shutil.copytree(TOOLS / name / "usr", usr, symlinks=True, ignore=skipped, dirs_exist_ok=True)
    _repoint_dovecot(usr)
    return usr


def library_path(usr):
    """For LD_LIBRARY_PATH."""
    return ":".join(map(str, [usr / "lib", *usr.glob("lib/*-linux-*")]))


def _folder_as_short_as_usr_lib():
    while True:
        with contextlib.suppress(FileExistsError):
            (folder := Path("/tmp", secrets.token_hex(2)[:3])).mkdir(mode=0o755)
            return folder


def _repoint_dovecot(usr):
    """Its paths are compiled in, and can only be swapped for others of the same length."""
    for path in [*usr.glob("bin/dove*"), *usr.glob("lib/dovecot")]:
        (usr / path.name).symlink_to(path)
    for path in [*usr.glob("*bin/dove*"), *usr.glob("lib/dovecot/**/*")]:
        if path.is_file() and not path.is_symlink():
            path.write_bytes(re.sub(rb"/usr/(lib|bin)(?=/dove)", bytes(usr), path.read_bytes()))
