import pytest


@pytest.mark.parametrize("answer", ["n\n", "\n", ""])
def test_it_deletes_nothing_without_a_yes(trained, answer):
    trained.command("reset", "pat", input=answer, exit_code=1)
    assert trained.lessons()


def test_it_deletes_all_of_one_account_and_touches_no_mail(owner, trained, make):
    trained.add_account("pat.work", owner)
    trained.command("train", "--account", "pat.work", "--spam", "-", input=make("pills"))
    before = owner.snapshot()
    trained.command("reset", "pat", input="y\n")
    assert {path.stem for path in trained.state_dir.iterdir()} == {"pat.work"}
    assert owner.snapshot() == before
    assert "Nothing is stored" in trained.command("reset", "pat").stdout


@pytest.mark.parametrize("name", ["pta", "../state/pat", "p*"])
def test_it_refuses_a_name_that_is_no_accounts(trained, name):
    assert "no account named" in trained.command("reset", name, "--yes", exit_code=2).stderr
    assert trained.lessons()


def test_a_running_daemon_goes_on_with_a_first_run(owner, trained):
    trained.configure(poll_interval="0.2s")
    with trained.daemon() as daemon:
        daemon.junks(owner)
        trained.command("reset", "pat", "--yes")
        daemon.wait_until(lambda: "learned history" in daemon.log())
        assert "moved" not in trained.command("log").stdout
        daemon.junks(owner)
        trained.once(exit_code=1)  # The daemon still has the account to itself.
