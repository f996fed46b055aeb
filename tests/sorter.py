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

# As a threshold, more than any message can reach.
OUT_OF_REACH = 1e100

_IMPATIENT = (
    "from mailsorter.imap import connection, session;"
    "connection.TIMEOUT = session.TIMEOUT = session.IDLE_TIMEOUT = {}"
)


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
        self.owner = owner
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

    def process(self, name, *arguments):
        """Run a command as a process of its own, to its end."""
        return subprocess.run(self.call(name, *arguments), capture_output=True, timeout=120)

    def call(self, name, *arguments):
        return [sys.executable, "-m", "mailsorter", name, "--config", self.config_file, *arguments]

    def once(self, *flags, exit_code=0):
        return self.command("run", "--once", *flags, exit_code=exit_code)

    def learns(self):
        """Do a pass, and say what it learned: ["spam by drag", "Receipts by history"]."""
        before = self._labels()
        self.once()
        after = self._labels()
        learned = [label for key, (label, _) in after.items() if before.get(key) != after[key]]
        return sorted(learned + [f"forgot {before[key][0]}" for key in before.keys() - after])

    def _labels(self):
        def label(lesson):
            good = "good" if lesson.folder in (None, "INBOX") else lesson.folder
            return f"{'spam' if lesson.spam else good} by {lesson.source}"

        return {lesson.key: (label(lesson), lesson.date) for lesson in self.lessons()}

    def sorts(self, *messages):
        """Deliver, do a pass, and say where the mail is: a folder, or a list for several."""
        self.owner.deliver(*messages)
        self.once()
        folders = [self.owner.where(message) for message in messages]
        return folders[0] if len(folders) == 1 else folders

    def puts_in(self, folder, message):
        """For setting the scene: the message must end up in that folder. Returns it."""
        found = self.sorts(message)
        assert found == folder, f"It went to {found}, not to {folder}."
        return message

    @contextmanager
    def daemon(self, *flags, env=None, timeout=None, prelude=""):
        """`mailsorter run` as a real process, stopped at the end of the `with` block.

        `timeout` shortens its wait for a silent server, which the config cannot.
        `prelude` is Python that runs in the process first.
        """
        call = self.call("run", *flags)
        if timeout:
            prelude += "\n" + _IMPATIENT.format(timeout)
        if prelude:
            call[1:3] = "-c", f"{prelude}\nfrom mailsorter import cli; cli.main()"
        daemon = Daemon(call, self.folder / "daemon.log", env)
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
    def __init__(self, call, log_file, env):
        self._log_file = log_file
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

    def junks(self, owner):
        """Deliver a spam, and wait for it to be sorted."""
        spam = owner.receive("lottery")
        self.wait_until(lambda: owner.where(spam) == "Junk")

    def stop(self, how=signal.SIGTERM):
        """Returns the exit code."""
        self.process.send_signal(how)
        try:
            return self.process.wait(timeout=60)
        finally:
            self.process.kill()
