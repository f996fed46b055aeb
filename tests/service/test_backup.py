"""The recipe for back-up and restore in docs/service.md."""

import shutil
import sqlite3
from contextlib import closing


def test_a_store_copied_while_the_daemon_runs_can_be_restored(owner, trained, tmp_path):
    store, backup = trained.state_dir / "pat.sqlite3", tmp_path / "backup.sqlite3"
    with trained.daemon() as daemon:
        rescued = owner.receive("lottery")
        daemon.wait_until(lambda: owner.where(rescued) == "Junk")
        with closing(sqlite3.connect(store)) as live, closing(sqlite3.connect(backup)) as copy:
            live.backup(copy)
        owner.drag(rescued, "INBOX")
        moved_later = owner.receive("pills")
        daemon.wait_until(lambda: owner.where(moved_later) == "Junk")
    before = owner.snapshot()

    for file in trained.state_dir.glob("pat.sqlite3*"):
        file.unlink()
    shutil.copy(backup, store)
    trained.once()
    assert owner.snapshot() == before
    assert len(trained.lessons(source="drag")) == 1

    new = owner.receive("pills")
    trained.once()
    assert owner.where(new) == "Junk"
