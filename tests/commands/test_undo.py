from datetime import datetime

import pytest

from tests.sorter import OUT_OF_REACH


@pytest.mark.parametrize("server", ["default", {"hide": "MOVE"}], indirect=True)
def test_one_move_is_put_back_whole_stays_and_teaches_nothing(owner, trained, make, number_of):
    spam, other = make("pills"), make("lottery")
    assert trained.sorts(spam, other) == ["Junk", "Junk"]
    stored, lessons = owner.stored(spam), trained.lessons()

    assert "Put 1 message back" in trained.command("undo", number_of(spam)).stdout
    trained.once("--backlog")
    assert (owner.where(spam), owner.where(other)) == ("INBOX", "Junk")
    assert owner.stored(spam) == stored
    assert trained.lessons() == lessons
    assert "nothing to put back" in trained.command("undo", number_of(spam)).stdout

    owner.drag(spam, "Junk")
    assert trained.learns() == ["spam by drag"]


def test_since_puts_back_only_the_later_moves_from_any_folder(owner, trained, make):
    earlier = trained.puts_in("Junk", make("pills"))
    since = datetime.now().isoformat()
    junked = trained.puts_in("Junk", make("lottery"))
    trained.configure(thresholds={"spam": OUT_OF_REACH})
    unsure = trained.puts_in("Unsure", make("phishing"))
    owner.read(unsure)
    trained.command("undo", "--since", since, input="y\n")
    assert list(map(owner.where, (earlier, junked, unsure))) == ["Junk", "INBOX", "INBOX"]
    assert trained.learns() == []


def test_the_preview_changes_nothing_unless_it_is_agreed_to(trained, proxy, make, ask):
    trained.puts_in("Junk", make("pills", subject="Pills"))
    proxy.reset_counts()
    log = ask("log")
    assert "Pills" in trained.command("undo", "--since", "1h", "--dry-run", "--yes").stdout
    assert "Pills" in trained.command("undo", "--since", "1h", input="n\n", exit_code=1).stdout
    assert "--yes" in trained.command("undo", "--since", "1h", exit_code=2).stderr
    trained.once()
    assert (proxy.writes(), ask("log")) == ([], log)


def test_mail_that_the_owner_has_placed_since_is_left_alone(owner, trained):
    mail = archived, trashed, confirmed, deleted, _ = owner.samples.spam(5)
    assert set(trained.sorts(*mail)) == {"Junk"}
    owner.drag(confirmed, "INBOX")
    trained.once()
    # No pass sees these before the undo does.
    owner.drag(confirmed, "Junk")
    owner.drag(archived, "Archive")
    owner.drag(trashed, "Trash")
    owner.delete(deleted)
    assert "Leaving 4 messages" in trained.command("undo", "--since", "1h", "--yes").stdout
    assert list(map(owner.where, mail)) == ["Archive", "Trash", "Junk", None, "INBOX"]


def test_cut_short_it_is_finished_by_the_next_pass(owner, trained, proxy, make, number_of):
    spam = trained.puts_in("Junk", make("pills"))
    proxy.cut_before("UID MOVE")
    trained.command("undo", number_of(spam), exit_code=1)
    assert trained.learns() == []
    assert owner.where(spam) == "INBOX"


def test_a_refusal_is_reported_and_it_can_be_tried_again(owner, trained, proxy, make, ask):
    spam = trained.puts_in("Junk", make("pills"))
    proxy.on_command = lambda command: b"NO Over quota" if command.name == "UID MOVE" else None
    assert "Over quota" in trained.command("undo", "--since", "1h", "-y", exit_code=1).stderr
    assert owner.where(spam) == "Junk"
    del proxy.on_command
    assert "Put 1 message back" in trained.command("undo", "--since", "1h", "-y").stdout
    assert owner.where(spam) == "INBOX"
    assert [entry["action"] for entry in ask("log")][1:] == ["moved", "undone"]


def test_a_running_daemon_does_not_move_it_again(owner, trained, number_of):
    with trained.daemon() as daemon:
        spam = owner.receive("pills")
        daemon.wait_until(lambda: "moved to Junk" in daemon.log())
        trained.command("undo", number_of(spam))
        daemon.junks(owner)
    assert owner.where(spam) == "INBOX"
    assert trained.lessons(source="drag") == []


def test_a_call_that_names_anything_but_moves_changes_nothing(owner, trained, make, number_of):
    spam, good = make("pills"), make("work")
    trained.sorts(spam, good)
    trained.command("undo", exit_code=2)
    trained.command("undo", number_of(spam), "--since", "1h", exit_code=2)
    trained.command("undo", number_of(spam), 999, exit_code=2)
    refusal = trained.command("undo", number_of(spam), number_of(good), exit_code=2)
    assert "is not a move" in refusal.stderr
    assert owner.where(spam) == "Junk"


def test_a_folder_is_taken_back_whole_although_the_log_is_shorter(owner, sorter, make, monkeypatch):
    monkeypatch.setattr("mailsorter.store.log.ENTRY_LIMIT", 2)
    sorter.configure(block=["pest.example"])
    owner.put("Junk", by_hand := make("pills"))
    sorter.once()
    mail = [make("pills", sender="a@pest.example") for _ in range(5)]
    assert sorter.sorts(*mail) == ["Junk"] * 5
    assert "Put 5 messages back" in sorter.command("undo", "--folder", "Junk", "--yes").stdout
    assert [owner.where(one) for one in (*mail, by_hand)] == ["INBOX"] * 5 + ["Junk"]
