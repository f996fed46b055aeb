"""A backlog on Dovecot: beside isbg with a local spamd, and over a link with 50 ms of delay."""

import os
import shutil
import socket
import subprocess
from contextlib import closing, suppress

from benchmarks import rig, todays_mail
from tests.owner import Owner
from tests.servers import Proxy
from tests.servers.process import free_port
from tests.sorter import Sorter


def mailsorter_rate(server, folder, mail, amount, delay):
    with closing(Owner(server)) as owner, Proxy(server, delay=delay) as proxy:
        sorter = Sorter(folder / owner.user.login, owner)
        rig.fill_history(owner, mail)
        sorter.process("run", "--once").check_returncode()
        rig.fill(owner, "INBOX", rig.endless(mail[::-1]), amount, read=False)
        junk = rig.size_of(owner, "Junk")
        if delay:
            sorter.configure(port=proxy.port)
        cost = rig.cost_of(sorter.call("run", "--once"))
        moved = rig.size_of(owner, "Junk") - junk
    return f"{amount / cost.seconds:,.0f} a second, {cost.megabytes:.0f} MB, {moved:,} junked"


def isbg_rate(server, folder, mail, amount):
    port = free_port()
    spamc = folder / "spamc"  # isbg has no setting for spamd's port.
    spamc.write_text(f'#!/bin/sh\nexec {shutil.which("spamc")} -d 127.0.0.1 -p {port} "$@"\n')
    spamc.chmod(0o755)
    call = ["/usr/sbin/spamd", "--local", "--nouser-config", f"--listen=127.0.0.1:{port}"]
    with (
        closing(Owner(server)) as owner,
        subprocess.Popen([*call, "--syslog=null"], stderr=subprocess.DEVNULL) as spamd,
    ):
        try:
            rig.wait_for(lambda: is_listening(port))
            rig.fill(owner, "INBOX", rig.endless(mail[::-1]), amount, read=False)
            options = (
                f"--imaphost {server.host} --imapport {server.port} --nossl --spamc --noreport"
                f" --imapuser {owner.user.login} --imappasswd {owner.user.password} --partialrun 0"
                " --spaminbox Junk --delete --expunge --noninteractive"
            )
            environment = {"HOME": str(folder), "PATH": f"{folder}:{os.defpath}"}
            cost = rig.cost_of(["isbg", *options.split()], env=environment)
        finally:
            spamd.terminate()
        return f"{amount / cost.seconds:,.1f} a second, {rig.size_of(owner, 'Junk'):,} junked"


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def main():
    asked = rig.arguments(__doc__, messages=5000, isbg=200)
    kinds = {"corpus": rig.corpus_mail(asked.corpus), "today's": list(todays_mail.generate(2000))}
    with rig.dovecot() as (server, folder):
        for kind, mail in kinds.items():
            for delay in (0, 0.05):
                rate = mailsorter_rate(server, folder, mail, asked.messages, delay)
                print(f"{kind}, {delay * 1000:.0f} ms of delay: {rate}", flush=True)
            if asked.isbg:
                print(
                    f"{kind}, isbg on {asked.isbg}: {isbg_rate(server, folder, mail, asked.isbg)}"
                )


if __name__ == "__main__":
    main()
