def test_a_drag_is_taken_back_exactly_and_only_a_new_drag_teaches_it_again(
    owner, trained, make, ask, save, number_of
):
    trained.configure(settle_time=0)
    probe = save("probe.eml", make("work"))
    before = ask("classify", probe), trained.lessons()
    message = trained.puts_in("INBOX", make("work"))
    owner.drag(message, "Junk")
    assert trained.learns() == ["spam by drag"]
    assert ask("classify", probe) != before[0]

    assert "Forgot 1 lesson." in trained.command("forget", number_of(message)).stdout
    assert (ask("classify", probe), trained.lessons()) == before
    assert owner.where(message) == "Junk"
    assert ask("log")[-1]["action"] == "forgot"
    assert trained.learns() == []
    trained.command("retrain")
    assert len(trained.lessons()) == len(before[1])

    owner.drag(message, "INBOX")
    assert trained.learns() == ["good by drag"]


def test_a_search_that_finds_several_lessons_needs_all(trained):
    def from_works():
        return [one for one in trained.lessons() if one.sender.endswith("@works.example")]

    found, everything = len(from_works()), len(trained.lessons())
    refusal = trained.command("forget", "--sender", "@works.example", exit_code=2)
    assert f"{found} lessons match" in refusal.stderr
    assert len(trained.lessons()) == everything

    trained.command("forget", "--sender", "@works.example", "--all")
    assert (from_works(), len(trained.lessons())) == ([], everything - found)


def test_a_file_takes_back_what_train_learned_from_it(owner, sorter, make, save):
    wrong = save("wrong.mbox", *owner.samples.good(3))
    sorter.command("train", "--spam", wrong, save("right.eml", make("pills", subject="Pills")))
    sorter.command("forget", wrong)
    assert [lesson.subject for lesson in sorter.lessons()] == ["Pills"]
    assert "no lesson matches" in sorter.command("forget", wrong, exit_code=1).stderr


def test_all_alone_does_not_forget_everything(trained):
    trained.command("forget", "--all", exit_code=2)
    assert len(trained.lessons()) == 72
