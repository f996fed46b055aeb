"""200,000 messages in 50 folders, 170,000 of them in one: a first run, and the passes after it."""

import signal
import time
from contextlib import closing

from benchmarks import rig
from tests.owner import Owner
from tests.servers import Proxy
from tests.sorter import Sorter


def build(owner, mail, total, big):
    good = rig.endless(mail, spam=False)
    rig.fill(owner, "Junk", rig.endless(mail, spam=True), total // 100)
    for number in range(48):
        rig.fill(owner, f"Folder {number}", good, total * 14 // 4800)
    rig.fill(owner, big, good, total * 85 // 100)


def first_run(owner, sorter, proxy, spam):
    """Interrupted once while it learns."""
    start = time.perf_counter()
    with sorter.daemon() as daemon:
        rig.wait_for(lambda: any(b"BODY.PEEK[]" in one.arguments for one in proxy.commands[-9:]))
        time.sleep(1)
        peak = rig.megabytes_of(daemon.process, "VmHWM")
        daemon.stop(signal.SIGKILL)
    rig.fill(owner, "INBOX", spam, 5, read=False)
    with sorter.daemon() as daemon:
        rig.wait_for(lambda: "moved to" in daemon.log())
        print(f"sorting new mail after {time.perf_counter() - start:.0f} s, killed once on the way")
        rig.wait_for(proxy.idling)
        peak = max(peak, rig.megabytes_of(daemon.process, "VmHWM"))
    print(f"every message known after {time.perf_counter() - start:.0f} s, at most {peak:.0f} MB")
    store = sum(file.stat().st_size for file in sorter.state_dir.iterdir())
    print(f"downloaded {proxy.bytes_down / 1e6:.0f} MB; the store is {store / 1e6:.0f} MB")


def one_pass(title, sorter, proxy):
    proxy.reset_counts()
    cost = rig.cost_of(sorter.call("run", "--once"))
    traffic = f"{len(proxy.commands)} commands, {proxy.bytes_down / 1000:.0f} kB"
    print(f"{title}: {traffic}, {cost.cpu:.2f} s of CPU with start-up", flush=True)


def main():
    asked = rig.arguments(__doc__, messages=200_000, big="INBOX")
    mail = rig.corpus_mail(asked.corpus)
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner, Proxy(server) as proxy:
        sorter = Sorter(folder, owner, port=proxy.port, bulk_folder="Later")
        spam = rig.endless(mail, spam=True)
        build(owner, mail, asked.messages, asked.big)
        first_run(owner, sorter, proxy, spam)
        one_pass("nothing new", sorter, proxy)
        rig.fill(owner, "INBOX", spam, 1, read=False)
        one_pass("one new message", sorter, proxy)
        owner.imap.select_folder(asked.big)
        owner.imap.move([77], "Junk")
        one_pass("a drag of the 77th oldest", sorter, proxy)
        assert len(sorter.lessons(source="drag")) == 1
        rig.time_calls(sorter, "senders", "status", "log")


if __name__ == "__main__":
    main()
