"""Debian's Cyrus, run from a private config. `make test-cyrus` gets it."""

import imaplib

from tests.servers.process import ServerProcess
from tests.servers.unpacked import runnable_copy

SETTINGS = """\
cyrus_user: {user}
admins: admin
servername: localhost
configdirectory: {folder}/config
partition-default: {folder}/mail
sievedir: {folder}/sieve
idlesocket: {folder}/config/idle
allowplaintext: yes
munge8bit: no
sasl_pwcheck_method: alwaystrue
sasl_mech_list: PLAIN
altnamespace: {modern}
unixhierarchysep: {modern}
"""
SERVICES = """\
START {{
  recover cmd="{bin}/ctl_cyrusdb -C {folder}/imapd.conf -r"
}}
SERVICES {{
  imap cmd="{bin}/imapd -C {folder}/imapd.conf" listen="{host}:{port}" proto=tcp4 prefork=2
}}
DAEMON {{
  idled cmd="{bin}/idled -C {folder}/imapd.conf"
}}
"""


class Cyrus(ServerProcess):
    """It takes any password. With `classic`, folders live under `INBOX.`, as Debian ships it."""

    def __init__(self, *, classic=False):
        if not (usr := runnable_copy("cyrus")):
            raise RuntimeError("Cyrus is missing. `make test-cyrus` gets it.")
        super().__init__(usr)
        self._bin = usr / "lib/cyrus/bin"
        self._separator = "." if classic else "/"
        self._environment["SASL_PATH"] = ":".join(map(str, usr.glob("lib/*/sasl2")))
        values = {
            "folder": self.folder,
            "bin": self._bin,
            "host": self.host,
            "port": self.port,
            "user": self.system_user.pw_name,
            "modern": "no" if classic else "yes",
        }
        self._write("imapd.conf", SETTINGS.format(**values))
        self._write("cyrus.conf", SERVICES.format(**values))
        for name in ("config", "config/db", "config/socket", "config/proc", "mail", "sieve"):
            (self.folder / name).mkdir()
            self._hand_over(self.folder / name)
        self.start()
        # Kept open: inboxes that new connections make within one second get one id, and merge.
        self._admin = self._log_in("admin")

    def close(self):
        self._admin.shutdown()
        super().close()

    def _command(self):
        return [self._bin / "master", "-D", "-C", self.folder / "imapd.conf",
                "-M", self.folder / "cyrus.conf", "-p", self.folder / "pid"]  # fmt: skip

    def _create_mailbox(self, user):
        self._admin.create(f"user{self._separator}{user.login}")
        with self._log_in(user.login) as imap:
            prefix = "INBOX." if self._separator == "." else ""
            for name in ("Junk", "Trash", "Sent", "Drafts", "Archive"):
                imap.xatom("CREATE", prefix + name, f"(USE (\\{name}))")

    def _remove_mailbox(self, user):
        self._admin.setacl(mailbox := f"user{self._separator}{user.login}", "admin", "x")
        self._admin.delete(mailbox)

    def _log_in(self, login):
        imap = imaplib.IMAP4(self.host, self.port, timeout=60)
        imap.login(login, "any")
        return imap
