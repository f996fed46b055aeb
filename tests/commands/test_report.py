import html
import re
import stat
from datetime import date

import pytest

from mailsorter.report.plots import plot_days, plot_scores


def test_it_counts_the_verdicts_and_lists_the_least_sure_spam(
    owner, trained, make, ask, number_of, tmp_path
):
    trained.configure(block=["pest.example"])
    rescued, undone = make("pills"), make("lottery")
    junked = [make("phishing", subject="One"), make("russian", subject="Two")]
    trained.sorts(rescued, undone, *junked, make("work", sender="a@pest.example"), make("personal"))
    owner.drag(rescued, "INBOX")
    trained.command("undo", number_of(undone))

    it = ask("report", "--days", 7)
    assert it["totals"] == {"good": 1, "bulk": 0, "unknown": 0, "spam": 5, "corrected": 1}
    assert len(it["days"]) == 7
    assert it["days"][date.today().isoformat()] == it["totals"]
    assert sum(sum(counts.values()) for counts in it["scores"].values()) == 6
    assert it["folders"] == {"Junk": 5, "INBOX": 1}
    assert it["spam_clues"] and it["good_clues"]
    assert {entry["subject"] for entry in it["least_sure"]} == {"One", "Two"}
    assert it["least_sure"][0]["spam_score"] <= it["least_sure"][1]["spam_score"]

    trained.command("report", "--output", path := tmp_path / "report.html")
    page = path.read_text("utf-8")
    assert "6 messages judged" in page
    assert page.count('class="plot"') == 3
    assert not re.search(r"<script|<link|<img|@import|url\(", page)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_it_shows_bulk_and_the_senders_who_are_never_read(owner, sorter, make, ask):
    link = "https://shop.example/leave?a=1&b='2'"

    def mailings(sender, count):
        headers = {"List-Unsubscribe": f"<{link}>"}
        return [make("coupon", sender=sender, headers=headers) for _ in range(count)]

    ignored, glanced_at = mailings("news@shop.example", 5), mailings("news@club.example", 5)
    owner.put("INBOX", *ignored[1:], *glanced_at[1:], *mailings("a@new.example", 2), flags=[])
    owner.put("INBOX", glanced_at[0])
    owner.put("Junk", *mailings("news@pest.example", 4), flags=[])
    sorter.configure(bulk_folder="Later")
    sorter.once()
    sorter.sorts(ignored[0], make("personal"))

    (one,) = ask("report")["never_read"]
    assert (one["sender"], one["messages"], one["goes_to"]) == ("news@shop.example", 5, "Later")
    page = sorter.command("report", "-o", "-").stdout
    assert "2 messages judged" in page and "bulk, 50.0%" in page
    assert link in html.unescape(page)
    assert link not in page and "href" not in page


def test_before_a_first_run_it_says_that_there_is_nothing_to_plot(sorter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sorter.command("report")
    assert "Nothing to plot yet" in (tmp_path / "mailsorter-report.html").read_text("utf-8")
    assert not sorter.state_dir.exists()


def test_a_file_that_cannot_be_written_is_named(sorter, tmp_path):
    path = tmp_path / "missing/report.html"
    assert str(path) in sorter.command("report", "-o", path, exit_code=2).stderr


def test_columns_are_drawn_to_a_round_scale():
    days = {"2024-03-01": {"good": 30, "spam": 6}, "2024-03-02": {"good": 10, "spam": 0}}
    plot = plot_days(days, ["good", "spam"])
    assert plot.top == 40
    assert [column.heights for column in plot.columns] == [{"good": 75, "spam": 15}, {"good": 25}]


def test_the_plain_cases_do_not_dwarf_the_scores_near_the_thresholds():
    bins = {-12: {"good": 900}, 0: {"good": 4}, 12: {"good": 0}}
    plot = plot_scores(bins, ["good"], {"good": 1, "spam": 403.4})
    assert [column.overflow for column in plot.columns] == [900, None, None]
    assert plot.columns[0].heights == plot.columns[1].heights == {"good": 100}
    assert plot.lines == pytest.approx({"good": 50, "spam": 75}, abs=0.01)
