"""What a first run costs by the number of folders, and whether memory then stays level."""

from contextlib import closing

from benchmarks import rig
from tests.owner import Owner
from tests.servers import Proxy
from tests.sorter import Sorter

WARM_UP = 20  # deliveries, after which the model and SQLite's cache are in memory


def first_run(owner, sorter, mail, folders):
    good = rig.endless(mail, spam=False)
    for number in range(folders):
        owner.imap.create_folder(f"Folder {number}")
        owner.imap.append(f"Folder {number}", next(good), ["\\Seen"])
    rig.fill_history(owner, mail, 100)
    cost = rig.cost_of(sorter.call("run", "--once"))
    print(f"{folders:,} folders: {cost.cpu:.1f} s of CPU, {cost.megabytes:.0f} MB", flush=True)


def deliveries(owner, sorter, mail, amount):
    """Each time another folder gets mail too, so that the server's list of them changes."""
    good, spam, sizes = rig.endless(mail, spam=False), rig.endless(mail, spam=True), []
    with Proxy(owner.server) as proxy:
        sorter.configure(port=proxy.port)
        with sorter.daemon() as daemon:
            for number in range(WARM_UP + amount):
                rig.wait_for(proxy.idling)
                sizes.append(rig.megabytes_of(daemon.process))
                proxy.reset_counts()
                owner.imap.append(f"Folder {number}", next(good))
                owner.imap.append("INBOX", next(spam))
                rig.wait_for(lambda: proxy.count("IDLE"))
    print(
        f"  over {amount} deliveries: from {sizes[WARM_UP]:.1f} to {sizes[-1]:.1f} MB", flush=True
    )


def main():
    asked = rig.arguments(__doc__, folders=1000, doublings=2, messages=150)
    mail = rig.corpus_mail(asked.corpus)
    with rig.dovecot() as (server, folder):
        for folders in (asked.folders << n for n in range(asked.doublings + 1)):
            with closing(Owner(server)) as owner:
                sorter = Sorter(folder / owner.user.login, owner)
                first_run(owner, sorter, mail, folders)
                if folders == asked.folders and asked.messages:
                    deliveries(owner, sorter, mail, asked.messages)


if __name__ == "__main__":
    main()
