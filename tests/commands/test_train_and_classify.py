import json
import subprocess
import sys

import pytest


@pytest.fixture
def taught(owner, sorter, save):
    sorter.configure(password="no server is needed")
    sorter.command("train", "--good", save("good.mbox", *owner.samples.good(42)))
    sorter.command("train", "--spam", save("spam.mbox", *owner.samples.spam(30)))
    return sorter


def verdicts(result):
    return [line.split("\t")[0] for line in result.stdout.splitlines()]


def test_what_train_taught_sorts_mail_on_the_server(owner, taught, make):
    assert len(taught.lessons(source="train", spam=True)) == 30
    taught.configure(password=owner.user.password)
    taught.once()
    assert taught.sorts(make("pills"), make("work")) == ["Junk", "INBOX"]


def test_classify_reads_each_kind_of_file_and_learns_nothing(taught, make, save, tmp_path):
    spam, good = make("lottery"), make("personal")
    save("Maildir/cur/1.host:2,S", spam)
    (tmp_path / "Maildir/new").mkdir()
    paths = save("one.eml", spam), save("two.mbox", good, spam), tmp_path / "Maildir", "-"
    before = taught.lessons()
    result = subprocess.run(
        taught.call("classify", *paths), input=good.decode(), capture_output=True, text=True
    )
    assert verdicts(result) == ["spam", "good", "spam", "spam", "good"]
    assert taught.lessons() == before


def test_classify_prints_a_json_object_on_each_line(taught, make, save):
    mbox = save("two.mbox", make("pills"), make("work"))
    spam, good = map(json.loads, taught.command("classify", "--json", mbox).stdout.splitlines())
    assert (spam["verdict"], good["verdict"], good["folder"]) == ("spam", "good", "INBOX")
    assert good["spam_score"] < 0 < spam["spam_score"]


def test_classify_before_any_lesson_says_so_and_creates_no_store(sorter, make, save):
    result = sorter.command("classify", save("a.eml", make("pills")))
    assert verdicts(result) == ["good"]
    assert "Still learning" in result.stderr
    assert not sorter.state_dir.exists()


def test_teaching_a_message_again_replaces_its_lesson(sorter, make, save):
    message = make("webinar")
    sorter.command("train", "--good", save("a.mbox", message))
    sorter.command("train", "--spam", save("a.eml", message))
    assert [lesson.spam for lesson in sorter.lessons()] == [True]


def test_a_folder_is_taught_only_if_it_is_in_file_into(owner, sorter, make, save):
    sorter.configure(file_into=["Receipts"])
    receipts = save("receipts.mbox", *owner.samples.many("receipt", 30))
    refusal = sorter.command("train", "--folder", "Reciepts", receipts, exit_code=2)
    assert "Did you mean Receipts?" in refusal.stderr
    sorter.command("train", "--folder", "receipts", receipts)
    sorter.command("train", "--good", save("work.mbox", *owner.samples.many("work", 30)))
    new = save("new.mbox", make("receipt"), make("work"))
    assert verdicts(sorter.command("classify", new)) == ["Receipts", "good"]


def test_a_bad_call_or_a_bad_file_teaches_nothing(sorter, make, save):
    message, empty = save("a.eml", make("pills")), save("empty.eml")
    sorter.command("train", message, exit_code=2)
    sorter.command("train", "--spam", "--good", message, exit_code=2)
    sorter.command("train", "--spam", message, "missing.eml", exit_code=2)
    assert "empty.eml" in sorter.command("train", "--spam", message, empty, exit_code=2).stderr
    assert sorter.lessons() == []


def test_train_reads_standard_input(sorter, make):
    sorter.command("train", "--spam", "-", input=make("pills"))
    assert len(sorter.lessons(source="train", spam=True)) == 1


@pytest.mark.parametrize(
    ("rule", "kind", "verdict"), [("allow", "pills", "good"), ("block", "work", "spam")]
)
def test_classify_obeys_the_lists(taught, make, save, rule, kind, verdict):
    path = save("one.eml", make(kind, sender="kim@listed.example"))
    assert verdicts(taught.command("classify", path)) != [verdict]
    taught.configure(**{rule: ["listed.example"]})
    assert verdicts(taught.command("classify", path)) == [verdict]


def test_classify_trusts_those_whom_the_owner_wrote_to(owner, trained, make, save):
    path = save("one.eml", make("pills", sender="kim@friends.example"))
    assert verdicts(trained.command("classify", path)) == ["spam"]
    owner.write_to("kim@friends.example")
    trained.once()
    assert verdicts(trained.command("classify", path)) == ["good"]


def test_a_folder_that_is_taught_in_another_case_is_the_servers_own(owner, sorter, make, save):
    owner.create("Receipts")
    sorter.configure(file_into=["receipts"])
    sorter.command(
        "train", "--folder", "receipts", save("a.mbox", *owner.samples.many("receipt", 30))
    )
    sorter.command("train", "--good", save("work.mbox", *owner.samples.many("work", 30)))
    sorter.once()
    assert sorter.sorts(make("receipt")) == "Receipts"


def test_json_gives_the_rule_as_the_reason_even_when_the_odds_agree(taught, make, save):
    taught.configure(allow=["listed.example"])
    path = save("one.eml", make("work", sender="kim@listed.example"))
    assert "allow list" in json.loads(taught.command("classify", "--json", path).stdout)["reason"]


@pytest.fixture
def workers():
    """Any file is big, and each message is a share."""
    prelude = (
        "import os; from mailsorter import cli; from mailsorter.cli import classify, files;"
        "os.process_cpu_count = lambda: 3; files.BIG_FILES = files.SHARE_SIZE = 0;"
    )

    def run(call, more="", **options):
        call[1:3] = "-c", f"{prelude}\n{more}\ncli.main()"
        return subprocess.run(call, capture_output=True, text=True, timeout=60, **options)

    return run


def test_workers_print_what_one_process_would(taught, make, save, workers):
    mbox = save("many.mbox", *[make(kind) for kind in ("pills", "work", "lottery") * 4])
    with mbox.open() as stdin:
        spread = workers(taught.call("classify", "--json", mbox, "-"), stdin=stdin)
    alone = taught.command("classify", "--json", mbox, "-", input=mbox.read_bytes())
    assert (spread.stdout, spread.stderr) == (alone.stdout, "")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has workers.")
@pytest.mark.parametrize(
    ("failure", "words"),
    [("os._exit(9)", "worker process has died"), ("os.read(999, 1)", "Bad file descriptor")],
)
def test_a_worker_that_fails_ends_the_command(taught, make, save, workers, failure, words):
    mbox = save("many.mbox", *[make("work") for _ in range(6)])
    spoil = f"setattr(classify, '_as_line', lambda _: {failure})"
    failing = f"os.register_at_fork(after_in_child=lambda: {spoil})"
    result = workers(taught.call("classify", mbox), failing)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert words in result.stderr
