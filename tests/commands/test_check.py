from tests.servers import on_dovecot


def test_it_shows_the_roles_and_creates_nothing(owner, sorter, ask):
    before = owner.folders()
    output = sorter.command("check").stdout
    assert ["Junk", "spam", "spam", "goes", "here"] in map(str.split, output.splitlines())
    assert "The first run creates Unsure" in output
    assert "Filing is off" in output
    assert ask("check")["pat"]["folders"]["Sent"] == "sent"
    assert owner.folders() == before
    assert not sorter.state_dir.exists()


def test_it_shows_what_file_into_and_ignore_match(owner, sorter, ask):
    owner.create("Lists/dev", "Private")
    sorter.configure(file_into=["Lists/*"], ignore=["Private"])
    folders = ask("check")["pat"]["folders"]
    assert (folders["Lists/dev"], folders["Private"]) == ("file_into", "ignored")
    assert "Filing is off" not in sorter.command("check").output


def test_every_misspelt_folder_is_named_with_a_suggestion(owner, sorter):
    owner.create("Receipts")
    sorter.configure(file_into=["Reciepts"], spam_folder="Jnuk")
    errors = sorter.command("check", exit_code=2).stderr
    assert "Did you mean Receipts?" in errors
    assert "Did you mean Junk?" in errors


def test_a_refused_login_fails_and_the_other_accounts_are_still_checked(owner, sorter, ask):
    sorter.add_account("bad", owner, password="not-the-password")
    results = ask("check", exit_code=1)
    assert results["pat"]["problems"] == []
    assert "not-the-password" not in results["bad"]["problems"][0]


@on_dovecot(hide="MOVE UIDPLUS")
def test_a_server_that_cannot_move_safely_fails(sorter):
    assert "UIDPLUS" in sorter.command("check", exit_code=1).stderr


def test_the_spam_folder_cannot_be_the_unknown_folder(owner, trained):
    trained.configure(unknown_folder="Junk")
    spam = owner.receive("pills")
    assert "Junk is the spam folder" in trained.command("check", exit_code=2).stderr
    assert "unknown_folder" in trained.once(exit_code=2).output
    trained.configure(unknown_folder=None)
    trained.once()
    assert owner.where(spam) == "Junk"


def test_a_misspelt_ignore_is_pointed_out_and_stops_nothing(owner, sorter):
    owner.create("News")
    owner.create("Old/2019")
    sorter.configure(ignore=["Nws", "Old"])
    output = sorter.command("check").stdout
    assert "Did you mean News?" in output
    assert output.count("Warning") == 1


def test_a_parent_of_folders_gets_the_wildcard_suggested(owner, sorter):
    owner.create("Lists/Rust")
    sorter.configure(file_into=["Lists"])
    assert '"Lists/*"' in sorter.command("check", exit_code=2).stderr


def test_the_inbox_as_bulk_folder_turns_it_off(owner, sorter, make):
    sorter.configure(bulk_folder="INBOX", bulk_takes="mailings")
    assert "Bulk mail stays in the inbox" in sorter.command("check").stdout
    sorter.once()
    assert sorter.sorts(make("newsletter")) == "INBOX"
