import re

from tests.owner import header


def words_of(message):
    return set(re.findall(r"[a-z]+", message.decode().lower()))


def test_a_move_is_explained_in_the_messages_own_words(owner, trained, make, ask, number_of):
    trained.configure(thresholds={"spam": 7})
    spam = trained.puts_in("Junk", make("lottery"))
    before = owner.snapshot(), trained.lessons()

    it = ask("explain", number_of(spam))
    assert (it["verdict"], it["judged"]) == ("spam", True)
    assert it["spam_score"] == ask("log")[-1]["spam_score"]
    assert len(words_of(spam) & it["spam_clues"].keys()) >= 3
    assert all(weight < 0 for weight in it["good_clues"].values())
    assert it["similar"][0]["learned_as"] == "spam"
    assert re.search("@(prize|funds)", it["similar"][0]["sender"])

    output = trained.command("explain", number_of(spam)).stdout
    assert "moved to Junk" in output
    assert "to 1 spam" in output
    assert "spam needs 7 to 1" in output
    assert (owner.snapshot(), trained.lessons()) == before


def test_a_rule_that_overrode_the_odds_is_named(owner, trained, make, ask):
    owner.write_to("friend@home.example")
    trained.puts_in("INBOX", make("pills", sender="friend@home.example"))
    it = ask("explain", "--sender", "friend@")
    assert (it["verdict"], it["reason"]) == ("good", "you have written to the sender")
    assert it["spam_score"] > 0


def test_filing_shows_the_folders_and_the_threshold_of_the_likeliest(owner, sorter, make, ask):
    owner.put("Shops/Receipts", *owner.samples.many("receipt", 30))
    owner.put("INBOX", *owner.samples.many("work", 30))
    sorter.configure(file_into=["Shops/*"], thresholds={"Shops/*": 1e100})
    sorter.once()
    sorter.puts_in("INBOX", make("receipt", subject="Not filed"))
    it = ask("explain", "not filed")
    assert list(it["folders"]) == ["Shops/Receipts", "INBOX"]
    assert it["thresholds"]["Shops/Receipts"] == 1e100
    assert " to 1 Shops/Receipts, against INBOX" in sorter.command("explain", "not filed").output


def test_a_search_picks_the_latest_and_shows_what_a_drag_changed(owner, trained, make, ask):
    trained.puts_in("Junk", make("pills", subject="Offer one"))
    owner.drag(trained.puts_in("Junk", make("pills", subject="Offer two")), "INBOX")
    trained.once()
    it = ask("explain", "OFFER")
    assert it["subject"] == "Offer two"
    assert it["notes"] == ["This is the latest of 2 that match."]
    assert it["lesson"] == "good, because you dragged it"
    assert it["spam_score_now"] < it["spam_score"]
    assert all(similar["subject"] != "Offer two" for similar in it["similar"])


def test_a_file_needs_no_server(trained, make, ask, save):
    trained.configure(password="wrong")
    good = make("work")
    it = ask("explain", save("a.eml", good))
    assert (it["verdict"], it["judged"]) == ("good", False)
    assert it["subject"] == header(good, "Subject")
    assert len(words_of(good) & it["good_clues"].keys()) >= 3


def test_a_message_in_trash_still_has_clues_and_a_deleted_one_the_rest(
    owner, trained, make, ask, number_of
):
    message = trained.puts_in("INBOX", make("work"))
    for folder in "Junk", "Trash":
        owner.drag(message, folder)
        trained.once()
    assert ask("explain", number_of(message))["spam_clues"]

    owner.delete(message)
    it = ask("explain", number_of(message))
    assert (it["verdict"], it["spam_clues"]) == ("good", {})
    assert it["similar"]
    assert "deleted" in it["notes"][0]


def test_what_names_no_one_message_is_refused(trained, make, save):
    def error(*arguments, exit_code=2):
        return trained.command("explain", *arguments, exit_code=exit_code).stderr

    assert "name a message" in error()
    assert "no number 99" in error(99)
    assert "no number" in error(10**30)
    assert "not about one message" in error(1)
    assert "do not go with" in error(1, "--sender", "robin")
    assert "no file" in error("missing.eml")
    assert "must hold one message" in error(save("two.mbox", make("work"), make("work")))
    assert "no message" in error("words that no subject has", exit_code=1)


def test_it_says_why_a_folder_won_and_names_the_runner_up(owner, sorter, make):
    owner.put("INBOX", *owner.samples.many("work", 15))
    owner.put("Receipts", *owner.samples.many("receipt", 15))
    sorter.configure(file_into=["Receipts"])
    sorter.once()
    sorter.puts_in("Receipts", make("receipt", subject="Receipt for the lamp"))
    shown = sorter.command("explain", "lamp").stdout
    assert "to 1 Receipts, against INBOX" in shown
    assert "Folder clues" in shown
    assert "to 1 Receipts" in sorter.command("log").stdout
