"""A real mail server as a child process, with a private folder and free loopback ports."""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from mailsorter.demo.servers import HOST, MailServer
from tests.servers.unpacked import library_path
from tests.waiting import wait_until


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


class ServerProcess(MailServer):
    """A subclass writes its config into `folder`, and gives the `_command` that starts it."""

    def __init__(self, usr):
        super().__init__()
        self.usr = usr
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="mailsorter-"))
        self._process = None
        self._environment = {"PATH": os.defpath, "LD_LIBRARY_PATH": library_path(usr)}
        # Mail servers refuse to keep mail as root, so root runs the whole server as nobody.
        self._as_root = os.geteuid() == 0
        self.system_user = pwd.getpwnam("nobody") if self._as_root else pwd.getpwuid(os.geteuid())
        self._hand_over(self.folder)

    def start(self):
        user = self.system_user
        identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                self._command(),
                cwd=self.folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **(identity if self._as_root else {}),
            )
        wait_until(lambda: self._process.poll() is not None or self._greets())
        if self._process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} did not start:\n{self.log()}")

    def stop(self):
        """Stop as in a power cut, dropping every connection. The mail and the port are kept."""
        if self._process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None
            wait_until(self._port_is_free)

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop()
        super().close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _command(self):
        raise NotImplementedError

    def _write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        self._hand_over(path.parent, path)

    def _hand_over(self, *paths):
        if self._as_root:
            for path in paths:
                os.chown(path, self.system_user.pw_uid, self.system_user.pw_gid)

    def _greets(self):
        try:
            with socket.create_connection((HOST, self.port), timeout=2) as connection:
                return connection.recv(4) == b"* OK"
        except OSError:
            return False

    def _port_is_free(self):
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError:
            return False
        return True
