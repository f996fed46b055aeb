"""New mail is moved after a few round trips, and haste never costs a verdict what it needs."""

import pytest

pytestmark = pytest.mark.parametrize(
    "server", [{}, {"hide": "CONDSTORE QRESYNC LIST-STATUS"}], indirect=True, ids=["all", "few"]
)


def test_one_spam_is_moved_within_seven_round_trips(owner, trained, proxy):
    for number in range(15):
        owner.put(f"Folder {number}", owner.samples.make("work"))
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        proxy.reset_counts()
        daemon.junks(owner)
    names = [command.name for command in proxy.commands]
    # DONE is no command. STATUS goes out with the LIST, as `benchmarks/far_away.py` shows.
    waited_for = [name for name in names[: names.index("UID MOVE") + 1] if name != "STATUS"]
    assert len(["DONE", *waited_for]) <= 7


@pytest.mark.parametrize("style", ["move", "copy-flag", "copy-delete", "append-delete"])
def test_a_rescue_that_wakes_it_is_not_junked(owner, trained, proxy, make, style):
    rescued = trained.puts_in("Junk", make("pills"))
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        owner.drag(rescued, "INBOX", style, between=lambda: daemon.junks(owner))
        daemon.junks(owner)
        daemon.wait_until(lambda: trained.lessons(source="drag"))
    assert owner.where(rescued) == "INBOX"


@pytest.mark.parametrize("style", ["move", "copy-flag"])
def test_a_rescue_that_was_never_seen_in_junk_is_not_junked(owner, trained, proxy, make, style):
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        owner.file_on_arrival("Junk", rescued := make("pills"))
        owner.drag(rescued, "INBOX", style)
        daemon.wait_until(lambda: proxy.count("IDLE") > 1)
        daemon.junks(owner)
    assert owner.where(rescued) == "INBOX"


def test_a_rescue_that_a_flag_has_just_finished_settles_the_next_message(owner, trained, make):
    rescued = trained.puts_in("Junk", make("pills", sender="kim@shop.example"))
    owner.drag(rescued, "INBOX", "copy-flag", between=trained.once)
    assert trained.sorts(make("pills", sender="kim@shop.example")) == "INBOX"


def test_an_answer_to_mail_that_was_just_sent_is_trusted(owner, trained, proxy):
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        owner.write_to("robin@friends.example")
        friend = owner.receive("pills", sender="robin@friends.example")
        daemon.junks(owner)
    assert owner.where(friend) == "INBOX"


@pytest.mark.parametrize("kind", ["pills", "work"])
def test_a_flag_that_comes_with_new_mail_is_still_learned(owner, trained, make, kind):
    flagged = trained.puts_in("INBOX", make("newsletter"))
    owner.flag(flagged)
    owner.receive(kind)
    assert trained.learns() == ["good by flag"]


def test_mail_that_was_read_while_its_move_waited_stays(owner, trained, proxy, make):
    spam = owner.receive("pills")
    proxy.on_command = lambda command: command.name == "UID MOVE" and b"NO Not now"
    trained.once(exit_code=1)
    del proxy.on_command
    owner.read(spam)
    assert trained.sorts(make("lottery")) == "Junk"
    assert owner.where(spam) == "INBOX"
