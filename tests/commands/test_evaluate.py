"""`evaluate` replays a corpus, or the owner's mailbox, and changes nothing."""

import csv
import json

import pytest
from click.testing import CliRunner

from mailsorter.cli import cli
from mailsorter.demo.samples import Samples
from mailsorter.evaluate.measures import roca_percent
from mailsorter.evaluate.replay import MODELS
from tests.owner import ago
from tests.sorter import OUT_OF_REACH

FOLDERS = {"INBOX": "work", "Junk": "pills", "Receipts": "receipt"}
EACH = 30


def write_corpus(directory, folders):
    samples = Samples()
    for second, (folder, kind) in enumerate(folders.items()):
        with (directory / f"{folder}.mbox").open("wb") as file:
            for minute in range(EACH):
                file.write(b"From x Mon Jan  1 00:%02d:%02d 2024\n" % (minute, second))
                file.write(samples.make(kind) + b"\n")
    return directory


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path, FOLDERS)


def evaluate(*arguments, exit_code=0):
    result = CliRunner().invoke(cli, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("model", ["bayes", "weighted"])
def test_the_scores_come_in_date_order_and_agree_with_the_figures(corpus, model):
    figures = json.loads(evaluate(corpus, "--json", "--model", model, "--scores", corpus / "s.csv"))
    rows = rows_of(corpus / "s.csv")
    assert [row["folder"] for row in rows] == list(FOLDERS) * EACH
    assert [(row["best"], row["verdict"]) for row in rows[-3:]] == [(f, f) for f in FOLDERS]
    spam, good = rows[1::3], rows[0::3] + rows[2::3]
    assert figures["model"] == model
    assert figures["sorting"]["spam_missed"] == sum(row["verdict"] != "Junk" for row in spam)
    scores = ([float(row["spam_score"]) for row in kind] for kind in (good, spam))
    assert figures["roca_percent"] == roca_percent(*scores)


def test_it_prints_the_figures_other_thresholds_and_calibration(corpus):
    output = evaluate(corpus)
    assert output.startswith("Replayed 60 good messages in 2 folders, and 30 spam.")
    for heading in ("1-ROCA%", "good junked", "spam threshold", "folder threshold", "promised"):
        assert heading in output


def test_all_the_models_side_by_side(corpus):
    assert [line.split()[0] for line in evaluate(corpus, "--model", "ALL").splitlines()[4:9]] == [
        *MODELS
    ]
    figures = json.loads(evaluate(corpus, "--model", "all", "--json"))
    assert figures[3] == json.loads(evaluate(corpus, "--model", "knn", "--json"))


@pytest.mark.parametrize("folder", ["INBOX", "Junk", "Receipts"])
def test_a_corpus_of_one_folder_has_no_ranking(tmp_path, folder):
    write_corpus(tmp_path, {folder: "work"})
    for figures in json.loads(evaluate(tmp_path, "--json", "--model", "all")):
        assert (figures["roca_percent"], figures["best_guess_right"]) == (None, None)
    assert ("no spam" in (shown := evaluate(tmp_path))) == (folder != "Junk")
    assert "promised" not in shown


def test_bulk_settled_senders_and_rules_are_measured(tmp_path, sorter):
    write_corpus(tmp_path, {"INBOX": "work", "Bulk": "offer", "Receipts": "receipt"})
    sorter.configure(rules=[{"from": "partner.example", "folder": "Receipts"}])
    figures = json.loads(evaluate(tmp_path, "--config", sorter.config_file, "--json"))
    # The first from each of the three senders stays.
    assert figures["bulk"] == {"messages": EACH, "share_moved": 0.9, "other_good_moved": 0}
    ruled, settled = figures["by_rule"]["rule"], figures["by_rule"]["settled"]
    assert (ruled["messages"] > 0, ruled["right"]) == (True, 0)
    assert settled["messages"] == settled["right"] > 0
    assert "Of 30 bulk messages, 90.0% went to the bulk folder" in evaluate(tmp_path)


def test_folder_names_stay_text_in_the_csv(tmp_path):
    write_corpus(tmp_path, {"=1+1": "work", "@a,\x1b[31m\nb": "receipt", "Счета": "list"})
    evaluate(tmp_path, "--scores", tmp_path / "s.csv")
    last = rows_of(tmp_path / "s.csv")[-3:]
    for column in ("folder", "best", "verdict"):
        assert [row[column] for row in last] == ["'=1+1", "'@a,\\x1b[31m b", "Счета"]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("{}/missing", "does not exist"),
        ("{}/empty", "no <Folder>.mbox files"),
        ("{} --model magic", "multinomial"),
        ("{} --model all --scores {}/s.csv", "one model's scores"),
        ("{} --scores {}/missing/s.csv", "there is no folder"),
    ],
)
def test_a_mistake_in_the_call_is_named(corpus, call, complaint):
    (corpus / "empty").mkdir()
    arguments = [word.replace("{}", str(corpus)) for word in call.split()]
    assert complaint in evaluate(*arguments, exit_code=2)


def test_the_owners_mailbox_is_replayed_under_their_thresholds(owner, sorter, ask):
    sorter.configure(file_into=["Receipts"])
    placed = {
        folder: [owner.samples.make(kind, sender=f"kim@{kind}{n}.example") for n in range(EACH)]
        for folder, kind in FOLDERS.items()
    }
    for days, part in ((20, slice(0, EACH // 2)), (10, slice(EACH // 2, EACH))):
        for folder, messages in placed.items():
            owner.put(folder, *messages[part], date=ago(days=days))
    folders = owner.folders()
    figures = ask("evaluate", "--account", "pat")
    assert (figures["good"], figures["spam"], figures["folders"]) == (2 * EACH, EACH, 2)
    assert figures["by_rule"]["filing"]["right"] > 0
    sorter.configure(thresholds={"Receipts": OUT_OF_REACH})
    assert "filing" not in ask("evaluate")["by_rule"]
    assert owner.folders() == folders
    assert [owner.where(messages[-1]) for messages in placed.values()] == list(placed)
    assert not list(sorter.state_dir.glob("*.sqlite*"))
