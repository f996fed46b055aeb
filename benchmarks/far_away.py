"""Over a link with delay: from the server's IDLE notice to the MOVE of one spam."""

from contextlib import closing

from benchmarks import rig
from benchmarks.latency import Stopwatch
from tests.owner import Owner
from tests.sorter import Sorter

SERVERS = {
    "all of Dovecot's": {},
    "no CONDSTORE or LIST-STATUS": {"hide": "CONDSTORE QRESYNC LIST-STATUS"},
}


def measure(server, folder, mail, asked):
    """Returns the median, in round trips."""
    with closing(Owner(server)) as owner, Stopwatch(server) as proxy:
        sorter = Sorter(folder, owner)
        good, spam = rig.endless(mail, spam=False), rig.endless(mail, spam=True)
        for number in range(asked.folders):
            rig.fill(owner, f"Folder {number}", good, 5)
        rig.fill_history(owner, mail, 500)
        sorter.process("run", "--once").check_returncode()
        sorter.configure(port=proxy.port)
        proxy.delay = asked.delay
        with sorter.daemon():
            for _ in range(asked.messages):
                rig.wait_for(proxy.idling)
                proxy.reset_counts()
                rig.fill(owner, "INBOX", spam, 1, read=False)
                rig.wait_for(lambda: proxy.count("IDLE"))
        return rig.percentile(proxy.delays, 0.5) / asked.delay


def main():
    asked = rig.arguments(__doc__, messages=15, folders=50, delay=0.05)
    mail = rig.corpus_mail(asked.corpus)
    for title, options in SERVERS.items():
        with rig.dovecot(**options) as (server, folder):
            print(f"{title}: {measure(server, folder, mail, asked):.1f} round trips", flush=True)


if __name__ == "__main__":
    main()
