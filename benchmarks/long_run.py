"""Memory and the store over 100,000 messages, which the owner reads and later deletes."""

from contextlib import closing

from benchmarks import rig
from tests.owner import Owner
from tests.servers import Proxy
from tests.sorter import Sorter

ROUND = 500


def main():
    asked = rig.arguments(__doc__, messages=100_000)
    mail = rig.corpus_mail(asked.corpus)
    with rig.dovecot() as (server, folder), closing(Owner(server)) as owner, Proxy(server) as proxy:
        sorter = Sorter(folder, owner, port=proxy.port, settle_time=0)
        rig.fill_history(owner, mail)
        stream = rig.endless(mail)

        def each_folder(act):
            proxy.reset_counts()
            for name in ("Junk", "Unsure", "INBOX"):
                owner.imap.select_folder(name)
                act()
            rig.wait_for(lambda: proxy.count("IDLE") and proxy.idling())

        def delete_all():
            owner.imap.delete_messages(owner.imap.search(), silent=True)
            owner.imap.expunge()

        with sorter.daemon() as daemon:
            rig.wait_for(proxy.idling)
            for done in range(ROUND, asked.messages + 1, ROUND):
                each_folder(delete_all)
                proxy.reset_counts()
                rig.fill(owner, "INBOX", stream, ROUND, read=False)
                rig.wait_for(lambda: proxy.count("IDLE") and proxy.idling())
                each_folder(
                    lambda: owner.imap.add_flags(owner.imap.search(), "\\Seen", silent=True)
                )
                if done % (asked.messages // 5) == 0:
                    store = sum(file.stat().st_size for file in sorter.state_dir.iterdir()) / 1e6
                    memory, lessons = rig.megabytes_of(daemon.process), len(sorter.lessons())
                    print(
                        f"{done:,}: {memory:.0f} MB, store {store:.0f} MB, {lessons:,} lessons",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
