"""GreenMail: a running one if GREENMAIL_HOST is set, or else Dovecot dressed as one.

GREENMAIL_SMTP_PORT and GREENMAIL_IMAP_PORT default to its test ports. Start it with
`-Dgreenmail.auth.disabled`, so that it makes each user at the first login.
"""

import os

from imapclient import IMAPClient

from mailsorter.demo.servers import MailServer
from tests.servers.dovecot import Dovecot


def greenmail():
    if "GREENMAIL_HOST" in os.environ:
        return RunningGreenMail(os.environ)
    return Dovecot(
        capabilities="IMAP4rev1 LITERAL+ SORT UIDPLUS IDLE MOVE QUOTA", separator=".", folders={}
    )


class RunningGreenMail(MailServer):
    def __init__(self, environment):
        super().__init__()
        self.host = environment["GREENMAIL_HOST"]
        self.port = int(environment.get("GREENMAIL_IMAP_PORT", 3143))
        self.smtp_port = int(environment.get("GREENMAIL_SMTP_PORT", 3025))

    def _create_mailbox(self, user):
        self._log_in(user).logout()

    def _remove_mailbox(self, user):
        with self._log_in(user) as imap:
            for name in sorted((name for _, _, name in imap.list_folders()), reverse=True):
                if name != "INBOX":
                    imap.delete_folder(name)
            imap.select_folder("INBOX")
            imap.delete_messages(imap.search())
            imap.expunge()

    def _log_in(self, user):
        imap = IMAPClient(self.host, self.port, ssl=False, timeout=60)
        imap.login(user.login, user.password)
        return imap
