from collections import Counter

from mailsorter.learning import features


def sources(sorter):
    return Counter(lesson.source for lesson in sorter.lessons())


def test_it_learns_the_mailbox_as_it_is_now_and_keeps_what_the_owner_taught(
    owner, sorter, make, save
):
    owner.put_history()
    owner.put("Archive", gone := make("personal", subject="Gone"))
    sorter.once()
    dragged = [make("webinar"), make("webinar")]
    owner.put("INBOX", *dragged)
    sorter.once()
    for message in dragged:
        owner.drag(message, "Junk")
    sorter.once()
    sorter.command("train", "--spam", save("a.eml", make("pills")))
    owner.delete(dragged[0])
    owner.delete(gone)
    before = owner.snapshot()

    assert "75 lessons" in sorter.command("retrain").stdout
    assert sources(sorter) == {"history": 72, "drag": 2, "train": 1}
    assert sorter.lessons(subject="Gone") == []
    assert owner.snapshot() == before
    assert sorter.learns() == []
    assert sorter.sorts(make("webinar")) in ("Junk", "Unsure")


def test_its_own_moves_and_unread_mail_are_not_taken_for_history(trained, make):
    assert trained.sorts(make("pills"), make("work")) == ["Junk", "INBOX"]
    trained.command("retrain")
    assert sources(trained) == {"history": 72}


def test_a_refused_login_leaves_the_lessons_as_they_were(trained):
    before = trained.lessons()
    trained.configure(password="wrong")
    trained.command("retrain", exit_code=1)
    assert trained.lessons() == before


def test_cut_short_it_is_finished_by_the_next_pass(trained, proxy, make):
    proxy.on_command = lambda c: (
        c.name == "UID FETCH" and b"NO Suggested Backoff Time: 9 milliseconds"
    )
    trained.command("retrain", exit_code=1)
    proxy.on_command = lambda c: None
    assert trained.sorts(make("pills")) == "Junk"
    assert sources(trained) == {"history": 72}


def test_a_running_daemon_goes_on_with_the_new_model(owner, trained):
    with trained.daemon() as daemon:
        daemon.junks(owner)
        trained.command("retrain")
        daemon.junks(owner)
    assert "ERROR" not in daemon.log()


def test_lessons_outlive_a_change_of_features(owner, trained, make, ask, save, monkeypatch):
    kept, deleted = make("work", subject="Kept"), make("work", subject="Deleted")
    trained.sorts(kept, deleted)
    for message in kept, deleted:
        owner.drag(message, "Junk")
    trained.once()
    owner.delete(deleted)
    old = {lesson.subject: lesson.features for lesson in trained.lessons(source="drag")}
    probe = save("probe.eml", make("work"))
    score = ask("classify", probe)["spam_score"]

    # As after an upgrade that reads the text differently.
    fields_of = features.fields_of
    monkeypatch.setattr(features, "fields_of", lambda mail: fields_of(mail)._replace(subject=""))
    assert ask("classify", probe)["spam_score"] != score
    assert trained.sorts(make("lottery")) == "Junk"

    trained.command("retrain")
    new = {lesson.subject: lesson.features for lesson in trained.lessons(source="drag")}
    assert new["Deleted"] == old["Deleted"]
    assert new["Kept"] != old["Kept"]
    assert trained.sorts(make("lottery")) == "Junk"
