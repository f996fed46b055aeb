"""From the server's IDLE notice to the MOVE, with a full model; and what an idle daemon costs."""

import time
from contextlib import closing

from benchmarks import rig
from tests.owner import Owner
from tests.servers import Proxy
from tests.sorter import Sorter

EVERYTHING = {
    "file_into": ["Filed/*"],
    "bulk_folder": "Later",
    "rules": [{"from": f"sender{n}.example", "folder": "Filed/0"} for n in range(100)],
    "allow": ["friends.example"],
    "block": ["pest.example"],
    "digest": "daily",
}


class Stopwatch(Proxy):
    def __init__(self, server):
        super().__init__(server)
        self.noticed, self.delays = None, []

    def on_reply(self, command, reply):
        if command and command.name == "IDLE" and reply.endswith(b"EXISTS\r\n"):
            self.noticed = time.perf_counter()
        return reply

    def on_command(self, command):
        if command.name == "UID MOVE" and self.noticed:
            self.delays.append(time.perf_counter() - self.noticed)
            self.noticed = None


def measure(server, folder, mail, folders, asked):
    with closing(Owner(server)) as owner, Stopwatch(server) as proxy:
        settings = EVERYTHING if folders else {}
        sorter = Sorter(folder / owner.user.login, owner, **settings)
        good, spam = rig.endless(mail, spam=False), rig.endless(mail, spam=True)
        for number in range(folders):
            rig.fill(owner, f"Filed/{number}", good, 20)
        rig.fill_history(owner, mail)
        sorter.process("run", "--once").check_returncode()
        sorter.configure(port=proxy.port)
        with sorter.daemon() as daemon:
            for _ in range(asked.messages):
                rig.wait_for(proxy.idling)
                proxy.reset_counts()
                rig.fill(owner, "INBOX", spam, 1, read=False)
                rig.wait_for(lambda: proxy.count("IDLE"))
            middle, high = (rig.percentile(proxy.delays, share) * 1000 for share in (0.5, 0.95))
            title = f"{folders} file_into folders, {len(sorter.lessons()):,} lessons"
            print(f"{title}: median {middle:.0f} ms, 95th percentile {high:.0f} ms")
            before = rig.cpu_of(daemon.process.pid)
            time.sleep(asked.idle)
            share = (rig.cpu_of(daemon.process.pid) - before) / asked.idle
            print(
                f"  idle: {rig.megabytes_of(daemon.process):.0f} MB, {share:.3%} of a core",
                flush=True,
            )


def main():
    asked = rig.arguments(__doc__, messages=60, idle=60)
    mail = rig.corpus_mail(asked.corpus)
    with rig.dovecot() as (server, folder):
        for folders in (0, 20, 100):
            measure(server, folder, mail, folders, asked)


if __name__ == "__main__":
    main()
