"""Being new is no evidence of spam, and one drag is enough to say otherwise."""

import json

from tests.urgent import URGENT

ALERT = next(one for one in URGENT if (one.language, one.kind) == ("zh", "alert"))


def test_no_urgent_mail_from_a_new_sender_is_junked(trained):
    assert "Junk" not in trained.sorts(*(one.raw() for one in URGENT))


def test_a_fresh_process_knows_the_saved_spams_and_those_taught_since(owner, sorter):
    def explained():
        return json.loads(sorter.process("explain", "--json", file).stdout)

    owner.put_history(spam=32)  # enough for them to be saved
    sorter.once()
    (file := sorter.folder / "alike.eml").write_bytes(ALERT._replace(sender="<a@b.test>").raw())
    before = explained()
    assert before["verdict"] == "good"
    assert before["held_back"] in before["reason"]

    owner.drag(sorter.puts_in("INBOX", ALERT.raw()), "Junk")
    sorter.once()
    assert [explained()[field] for field in ("verdict", "held_back")] == ["spam", None]
    sorter.command("forget", "yunshan")
    assert explained() == before
