"""`--backlog` and `--with-read` clear the mail that is already in the inbox."""

import json
import shlex

import pytest
from imapclient import FLAGGED, SEEN

from mailsorter.sorting import backlog
from mailsorter.sorting.move import Mover
from tests.behaviour.test_trust import FAILED, with_results
from tests.owner import ago
from tests.servers import on_dovecot
from tests.service.test_digest import digests, text_of
from tests.sorter import OUT_OF_REACH

WITH_READ = "--backlog", "--with-read"
BOOKS, PEST = "Corner Books <orders@books.example>", "max@pest.example"


@pytest.fixture
def ruled(owner, sorter):
    """Call it to add the rules."""
    owner.create("Receipts")
    rules = [{"from": "books.example", "folder": "Receipts"}, {"from": PEST, "folder": "Junk"}]
    return lambda: sorter.configure(rules=rules)


def undo(sorter, said):
    """Run the line that the output ends with."""
    name, command, *options = shlex.split(said.splitlines()[-1])
    assert (name, command) == ("mailsorter", "undo")
    return sorter.command(command, *options)


def test_rules_and_settled_senders_reach_unread_mail_that_was_judged(owner, sorter, ruled, make):
    sorter.once()
    seller = [make("webinar") for _ in range(3)]
    mail = make("receipt", sender=BOOKS), make("work", sender=PEST), *seller[:2], make("personal")
    sorter.sorts(*mail, seller[2])
    owner.read(seller[1])
    owner.drag(seller[2], "Junk")
    ruled()
    sorter.once("--backlog")
    assert list(map(owner.where, mail)) == ["Receipts", "Junk", "Junk", "INBOX", "INBOX"]


def test_read_mail_is_cleared_but_never_junked_and_flagged_mail_stays(owner, sorter, ruled, make):
    owner.put_history()
    receipt, flagged = (make("receipt", sender=BOOKS) for _ in range(2))
    owner.put("INBOX", *(spam := [make("pills"), make("work", sender=PEST)]), receipt)
    owner.put("INBOX", flagged, flags=[SEEN, FLAGGED])
    owner.put("INBOX", offer := make("offer"))
    ruled()
    sorter.configure(bulk_folder="Later", bulk_takes="mailings")
    sorter.once("--backlog")
    assert owner.where(receipt) == "INBOX"
    sorter.once(*WITH_READ)
    assert [owner.where(one) for one in (*spam, flagged)] == ["INBOX"] * 3
    assert [owner.where(receipt), owner.where(offer)] == ["Receipts", "Later"]
    assert owner.stored(receipt).flags == {SEEN}


@pytest.mark.parametrize("file_when", ["arrived", "read"])
def test_read_mail_is_filed_as_its_senders_was_and_letters_stay(owner, sorter, make, file_when):
    for days in range(30):
        owner.put("Receipts", make("receipt"), date=ago(days=60 + days))
        owner.put("Lists", make("list"), date=ago(days=60 + days))
    receipts, letters = owner.samples.many("receipt", 40), owner.samples.many("personal", 40)
    owner.put("INBOX", *receipts, *letters)
    sorter.configure(file_into=["Receipts", "Lists"], file_when=file_when)
    sorter.once(*WITH_READ)
    mail = {name: [one.content for one in its] for name, its in owner.snapshot().items()}
    assert set(letters) <= set(mail["INBOX"])
    assert len(set(receipts) & set(mail["Receipts"])) >= 30


@pytest.mark.parametrize("server", [{}, {"hide": "MOVE"}], indirect=True, ids=["move", "copy"])
def test_one_undo_takes_back_a_run_that_was_cut_short_and_run_again(
    owner, sorter, ruled, make, monkeypatch
):
    owner.put("INBOX", *(make("receipt", sender=BOOKS) for _ in range(12)))
    ruled()
    sorter.once()
    before, lessons = owner.snapshot(), sorter.lessons()
    monkeypatch.setattr(backlog, "SLICE", 5)
    monkeypatch.setattr("mailsorter.store.log.ENTRY_LIMIT", 2)

    def die_after_a_slice(mover, layout, send=Mover.send):
        if len(owner.snapshot().get("Receipts", ())) >= 5 and mover.store.messages.ready_to_move():
            raise KeyboardInterrupt
        return send(mover, layout)

    with monkeypatch.context() as patch:
        patch.setattr(Mover, "send", die_after_a_slice)
        sorter.once(*WITH_READ, exit_code=1)
    said = sorter.once(*WITH_READ).stdout
    assert "moved 12 old messages" in said
    assert [len(mail) for mail in owner.snapshot().values()] == [12]
    assert "Put 12 messages back" in undo(sorter, said).stdout
    sorter.once()
    assert sorted(owner.snapshot()["INBOX"]) == sorted(before["INBOX"])
    assert sorter.lessons() == lessons


def test_the_undo_line_leaves_other_moves_alone(owner, sorter, ruled, make):
    owner.put("INBOX", old := make("receipt", sender=BOOKS))
    ruled()
    said = sorter.once(*WITH_READ).stdout
    new = sorter.puts_in("Receipts", make("receipt", sender=BOOKS))
    undo(sorter, said)
    assert [owner.where(old), owner.where(new)] == ["INBOX", "Receipts"]


@on_dovecot()
def test_the_dry_run_is_short_and_shows_notices_apart(owner, sorter, make):
    shops = [f"news@{a}{b}.example" for a in "abcdefghij" for b in "abcdefghij"]
    owner.put("INBOX", *(make("offer", sender=shop) for shop in shops * 2), flags=[])
    liked = {"sender": "no-reply@chatter.example", "subject": "Kim liked it", "text": "See more."}
    owner.put("INBOX", *(make("notification", **liked) for _ in range(4)), flags=[])
    sorter.configure(bulk_folder="Later")
    before = owner.snapshot()
    lines = sorter.once("--backlog", "--dry-run").output.splitlines()
    assert len(lines) < 60
    assert "To Later, 200 messages:" in lines
    notices = lines[lines.index("To Later, 4 notices:") + 1]
    assert notices.split()[:2] == ["4", liked["sender"]] and notices.endswith('"Kim liked it"')
    assert owner.snapshot() == before


def test_no_body_is_fetched_of_mail_that_a_rule_takes_or_nothing_else_could(
    owner, sorter, proxy, make
):
    owner.create("Receipts")
    marked = [b"X-Shop: books\r\n" + make("receipt") for _ in range(2)]
    owner.put("INBOX", marked[0], letter := make("personal"))
    owner.put("INBOX", marked[1], flags=[])
    sorter.configure(rules=[{"header": {"X-Shop": "books"}, "folder": "Receipts"}])
    sorter.once()
    proxy.reset_counts()
    sorter.once(*WITH_READ)
    assert list(map(owner.where, [*marked, letter])) == ["Receipts", "Receipts", "INBOX"]
    assert not any(b"BODY.PEEK[]" in one.arguments for one in proxy.commands)
    assert "Spam odds" in sorter.command("explain", "--sender", "@").stdout
    figures = json.loads(sorter.command("report", "--json").stdout)
    assert figures["folders"] == {"Receipts": 2}
    assert not any(sum(column.values()) for column in figures["scores"].values())


def test_mail_that_a_rule_takes_is_still_evidence_for_the_bulk_folder(owner, sorter, proxy, make):
    owner.create("Receipts")
    owner.put("INBOX", receipt := make("receipt", sender=BOOKS))
    sorter.configure(bulk_folder="Later", rules=[{"from": "books.example", "folder": "Receipts"}])
    sorter.once()
    proxy.reset_counts()
    sorter.once(*WITH_READ)
    assert owner.where(receipt) == "Receipts"
    assert any(b"BODY.PEEK[]" in one.arguments for one in proxy.commands)


def test_old_mail_that_may_be_forged_is_read_before_a_rule_takes_it(owner, sorter, ruled, make):
    owner.put_history()
    mail = [with_results(make(kind, sender=BOOKS), FAILED) for kind in ("phishing", "receipt")]
    owner.put("INBOX", *mail, flags=[])
    ruled()
    sorter.once("--backlog")
    assert list(map(owner.where, mail)) == ["Unsure", "Receipts"]


def test_with_read_alone_is_refused(sorter):
    assert "needs --once and --backlog" in sorter.once("--with-read", exit_code=2).output


def test_a_rule_applies_to_new_mail_that_was_opened_first(owner, sorter, ruled, make):
    ruled()
    sorter.once()
    mail = [owner.receive("receipt", sender=BOOKS) for _ in range(2)] + [owner.receive("work")]
    for message in mail:
        owner.read(message)
    owner.flag(mail[1])
    sorter.once()
    assert list(map(owner.where, mail)) == ["Receipts", "INBOX", "INBOX"]
    assert "it matches your rule 1" in sorter.command("log").stdout


def test_every_line_of_the_log_gives_its_reason(owner, sorter, make):
    sorter.once()
    sorter.sorts(make("work"))
    owner.put_history()
    sorter.configure(thresholds={"spam": OUT_OF_REACH})
    sorter.command("retrain")
    owner.file_on_arrival("INBOX", filtered := make("personal", subject="Filtered"))
    sorter.once()
    owner.drag(filtered, "Junk")
    sorter.sorts(make("pills"))
    lines = sorter.command("log", "--all").stdout.splitlines()
    assert any("still learning what spam is" in line for line in lines)
    assert any("Unsure" in line and "neither spam" in line for line in lines)
    (entry,) = json.loads(sorter.command("log", "--subject", "Filtered", "--json").stdout)
    assert "as a filter" in entry["reason"]


def test_a_second_backlog_counts_nothing_twice_and_the_first_digest_follows_it(
    owner, sorter, ruled, make
):
    owner.put("INBOX", make("work"), make("receipt", sender=BOOKS, subject="Paid"), flags=[])
    ruled()
    sorter.configure(digest="weekly")
    for _ in range(2):
        sorter.once("--backlog")
    assert len(json.loads(sorter.command("log", "--action", "kept", "--json").stdout)) == 1
    assert "  - Paid" in text_of(*digests(owner))
