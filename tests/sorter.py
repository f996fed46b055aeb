"""mailsorter as its user meets it: a config file, commands and a daemon."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from types import SimpleNamespace

import yaml
from click.testing import CliRunner

from tests.waiting import wait_until


def account_of(owner, **settings):
    """An account's block in the config. A setting of None is left out."""
    account = {
        "host": owner.server.host,
        "port": owner.server.port,
        "security": "none",
        "username": owner.user.login,
        "password": owner.user.password,
        **settings,
    }
    return {key: value for key, value in account.items() if value is not None}


class Sorter:
    """The owner's account is called "pat"."""

    def __init__(self, folder, owner, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.config_file = folder / "config.yaml"
        self.state_dir = folder / "state"
        self._config = {"state_dir": str(self.state_dir), "poll_interval": "60s", "accounts": {}}
        self.add_account("pat", owner, **settings)

    def add_account(self, name, owner, **settings):
        self._config["accounts"][name] = account_of(owner)
        self.configure(name, **settings)

    def configure(self, account="pat", /, *, poll_interval=None, **settings):
        """Change some of an account's settings. None removes one."""
        accounts = self._config["accounts"]
        merged = accounts[account] | settings
        accounts[account] = {key: value for key, value in merged.items() if value is not None}
        if poll_interval:
            self._config["poll_interval"] = poll_interval
        self.config_file.write_text(yaml.safe_dump(self._config, allow_unicode=True), "utf-8")

    def command(self, name, *arguments, exit_code=0, input=None):
        """Run a command in this process and return click's result. None allows any exit code."""
        from mailsorter.cli import cli  # Late, so that tests of the servers need no product.

        call = [name, "--config", *map(str, (self.config_file, *arguments))]
        result = CliRunner().invoke(cli, call, input=input, catch_exceptions=False)
        assert exit_code in (None, result.exit_code), f"exit {result.exit_code}: {result.output}"
        return result

    def once(self, *flags, exit_code=0):
        return self.command("run", "--once", *flags, exit_code=exit_code)

    @contextmanager
    def daemon(self, *flags, env=None):
        """`mailsorter run` as a real process, stopped at the end of the `with` block."""
        daemon = Daemon(self, flags, env)
        try:
            yield daemon
        finally:
            daemon.stop()

    def lessons(self, account="pat", **wanted):
        """The stored lessons, by key. `lessons(source="drag")` picks some."""
        store = self.state_dir / f"{account}.sqlite3"
        if not store.exists():
            return []
        with closing(sqlite3.connect(store, timeout=60)) as database:
            database.row_factory = sqlite3.Row
            rows = database.execute("SELECT * FROM lessons ORDER BY key").fetchall()
        return [
            SimpleNamespace(**row)
            for row in rows
            if all(row[column] == value for column, value in wanted.items())
        ]


class Daemon:
    def __init__(self, sorter, flags, env):
        self._log_file = sorter.folder / "daemon.log"
        call = [sys.executable, "-m", "mailsorter", "run", "--config", sorter.config_file, *flags]
        with self._log_file.open("wb") as log:
            self.process = subprocess.Popen(call, stdout=log, stderr=log, env=env)

    def log(self):
        return self._log_file.read_text(errors="replace")

    def wait_until(self, condition):
        """Fails at once, with the log, if the daemon dies meanwhile."""

        def met():
            assert self.process.poll() is None, f"The daemon has exited:\n{self.log()}"
            return condition()

        return wait_until(met, explain=self.log)

    def stop(self, how=signal.SIGTERM):
        """Returns the exit code."""
        self.process.send_signal(how)
        try:
            return self.process.wait(timeout=60)
        finally:
            self.process.kill()
