"""A real Dovecot, 2.3 or 2.4, run from a private config."""

import grp
import shutil
import subprocess
from pathlib import Path

import jinja2
import trustme

from tests.servers.process import ServerProcess, free_port
from tests.servers.unpacked import runnable_copy

CAPABILITIES = (
    "IMAP4rev1 SASL-IR ID ENABLE IDLE LITERAL+ NAMESPACE UNSELECT CHILDREN MULTIAPPEND UIDPLUS "
    "MOVE CONDSTORE QRESYNC ESEARCH LIST-EXTENDED LIST-STATUS SPECIAL-USE NOTIFY"
)
SPECIAL_FOLDERS = {
    "Junk": r"\Junk",
    "Trash": r"\Trash",
    "Sent": r"\Sent",
    "Drafts": r"\Drafts",
    "Archive": r"\Archive",
}


class Dovecot(ServerProcess):
    """Starts at once. Use it in a `with` block, or call `close`.

    capabilities       what it advertises after login, if not its own list
    hide               capabilities to leave out, such as "MOVE UIDPLUS"
    separator, prefix  how folders are named: "." and "INBOX." make it look like Courier
    folders            what each new user has: name -> special-use mark, or None for no mark
    tls                STARTTLS on `port` and TLS on `tls_port`, for "localhost", by `ca_file`;
                       True, or the trustme.CA to sign with
    quota              the most messages that a user may have
    master_password    lets "master" log in as `user*master`
    introspection_url  turns on XOAUTH2; the token is posted there, and the reply must hold
                       {"active": "true", "username": login}
    mail_format        sdbox, mdbox or maildir
    connections        the most that it serves at once
    """

    def __init__(
        self,
        *,
        capabilities=None,
        hide="",
        separator="/",
        prefix="",
        folders=SPECIAL_FOLDERS,
        tls=False,
        quota=None,
        master_password=None,
        introspection_url=None,
        mail_format="sdbox",
        connections=200,
    ):
        super().__init__(_find_installation())
        self.tls_port = free_port() if tls else 0
        self.ca_file = self._make_certificates(tls) if tls else None
        if hide:
            offered = (capabilities or CAPABILITIES).split()
            capabilities = " ".join(name for name in offered if name not in hide.split())
        if master_password:
            self._write("masters", f"master:{{PLAIN}}{master_password}\n")
        self._list_users()
        self._write_configs(
            capabilities=capabilities,
            separator=separator,
            prefix=prefix,
            folders=folders,
            quota=quota,
            master=bool(master_password),
            introspection_url=introspection_url,
            mail_format=mail_format,
            connections=connections,
        )
        self.start()

    def log(self):
        own_log = self.folder / "dovecot.log"
        return super().log() + (own_log.read_text(errors="replace") if own_log.exists() else "")

    @property
    def doveadm(self):
        """The start of a shell command."""
        libraries = self._environment["LD_LIBRARY_PATH"]
        return f"LD_LIBRARY_PATH={libraries} {self.usr}/bin/doveadm -c {self.folder}/dovecot.conf"

    def remove_user(self, user):
        self._remove_mailbox(self.users.pop(user.address))

    def lose_folder(self, user, folder):
        """Remove it from the disk, as IMAP cannot do to INBOX. It comes back empty and new."""
        shutil.rmtree(self.folder / "mail" / user.login / "mail/mailboxes" / folder)

    def _command(self):
        # After a kill, the old pid may belong to another process, and Dovecot would not start.
        (self.folder / "run/master.pid").unlink(missing_ok=True)
        return [self.usr / "sbin/dovecot", "-F", "-c", self.folder / "dovecot.conf"]

    def _create_mailbox(self, user):
        # A file for each user, because Dovecot rereads a shared one only once a second.
        self._write(f"users/{user.login}", f"{user.login}:{{PLAIN}}{user.password}\n")
        self._list_users()

    def _remove_mailbox(self, user):
        (self.folder / "users" / user.login).unlink()
        self._list_users()
        shutil.rmtree(self.folder / "mail" / user.login, ignore_errors=True)

    def _list_users(self):
        """For `doveadm user '*'`."""
        if (self.folder / "masters").exists():
            users = self.folder.glob("users/*")
            self._write("all-users.new", "".join(f"{u.name}:::::::userdb_x=y\n" for u in users))
            (self.folder / "all-users.new").replace(self.folder / "all-users")

    def _make_certificates(self, tls):
        authority = tls if isinstance(tls, trustme.CA) else trustme.CA()
        certificate = authority.issue_cert("localhost", self.host)
        self._write("cert.pem", certificate.cert_chain_pems[0].bytes().decode())
        self._write("key.pem", certificate.private_key_pem.bytes().decode())
        self._write("ca.pem", authority.cert_pem.bytes().decode())
        return self.folder / "ca.pem"

    def _write_configs(self, **options):
        version = subprocess.check_output(
            [self.usr / "sbin/dovecot", "--version"], env=self._environment, text=True
        )
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent / "configs"),
            undefined=jinja2.StrictUndefined,
            line_statement_prefix="%%",
            keep_trailing_newline=True,
        )
        options |= {
            "server": self,
            "group": grp.getgrgid(self.system_user.pw_gid).gr_name,
        }
        config = templates.get_template(f"dovecot-{version[:3]}.conf")
        self._write("dovecot.conf", config.render(options))
        self._write("oauth2.conf", templates.get_template("dovecot-oauth2.conf").render(options))


def _find_installation():
    usr = runnable_copy("dovecot") or Path("/usr")
    if not (usr / "sbin/dovecot").exists():
        raise RuntimeError("Dovecot is missing. `make test` gets it.")
    return usr
