"""Mail that is left where it is counts as agreed, but only as weak evidence."""

import pytest

from tests.sorter import OUT_OF_REACH


@pytest.fixture
def hasty(trained):
    trained.configure(settle_time=0)
    return trained


def silent_lessons(sorter):
    """The subjects learned from silence, after the owner has looked in twice to read mail."""
    for _ in range(2):
        sorter.sorts(latest := sorter.owner.samples.make("personal", subject="Looking in"))
        sorter.owner.read(latest)
        sorter.once()
    lessons = sorter.lessons(source="silence")
    return {one.subject: bool(one.spam) for one in lessons if one.subject != "Looking in"}


def test_read_mail_that_is_kept_and_spam_that_is_left_are_agreed(owner, hasty, make):
    good = make("work", subject="Rota")
    assert hasty.sorts(good, make("pills", subject="PILLS")) == ["INBOX", "Junk"]
    owner.read(good)
    assert silent_lessons(hasty) == {"Rota": False, "PILLS": True}


def test_nothing_is_agreed_before_the_settle_time(owner, trained, make):
    trained.sorts(good := make("work"), make("pills"))
    owner.read(good)
    assert silent_lessons(trained) == {}


def test_mail_left_in_the_unknown_folder_is_not_agreed(owner, hasty, make):
    hasty.configure(thresholds={"spam": OUT_OF_REACH})
    message = hasty.puts_in("Unsure", make("pills"))
    owner.read(message)
    assert silent_lessons(hasty) == {}


def test_silence_does_not_count_while_the_owner_is_away(owner, hasty, make):
    owner.read(hasty.puts_in("INBOX", make("work")))
    hasty.puts_in("Junk", make("pills"))
    hasty.once()
    assert hasty.lessons(source="silence") == []


def test_a_good_message_that_the_provider_junked_is_not_learned_as_spam(owner, hasty, make):
    owner.file_on_arrival("Junk", make("receipt"))
    assert silent_lessons(hasty) == {}


def test_a_spam_that_a_phone_marked_read_is_not_learned_as_good(owner, hasty):
    owner.read(owner.receive("pills"))
    assert silent_lessons(hasty) == {}


def test_silence_never_teaches_that_a_trusted_sender_is_spam(owner, hasty, make):
    owner.write_to("robin@home.example")
    owner.file_on_arrival("Junk", make("pills", sender="robin@home.example"))
    owner.file_on_arrival("Junk", make("pills", subject="From a stranger"))
    assert silent_lessons(hasty) == {"From a stranger": True}


def test_silence_never_replaces_a_drag(owner, hasty, make):
    message = hasty.puts_in("Junk", make("pills"))
    owner.drag(message, "INBOX")
    owner.read(message)
    assert silent_lessons(hasty) == {}
    assert [lesson.spam for lesson in hasty.lessons(source="drag")] == [False]


def test_silent_spam_lessons_pause_while_no_good_ones_arrive(owner, hasty, make):
    for _ in range(4):
        owner.deliver(*owner.samples.spam(50))
        hasty.sorts(advert := make("lottery"))
        owner.drag(advert, "Trash")  # The owner is there, but keeps nothing.
        hasty.once()
    assert len(hasty.lessons(source="silence")) < 150
