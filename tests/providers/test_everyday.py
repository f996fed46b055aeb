"""Everyday use on each imitated provider."""

import pytest

from tests.providers.imitations import PROVIDERS, on
from tests.sorter import OUT_OF_REACH

pytestmark = on(*PROVIDERS)

LIST = {"List-Id": "<news.new.example>", "List-Unsubscribe": "<https://new.example/leave>"}

# Each folder that mailsorter makes: its name, the settings that send mail there, and such mail.
CREATED = [
    ("Unsure", {"thresholds": {"spam": OUT_OF_REACH}}, {"kind": "lottery"}),
    (
        "Later",
        {"bulk_folder": "Later", "bulk_takes": "mailings"},
        {"kind": "offer", "sender": "a@new.example", "headers": LIST},
    ),
]


def test_sorting_trust_and_drags(owner, trained, provider, make):
    owner.write_to("robin@friends.example", folder=provider.sent)
    friend = owner.receive("pills", sender="robin@friends.example")
    good, rescued, binned = map(owner.receive, ["newsletter", "russian", "chinese"])
    assert trained.learns() == []
    places = [provider.where(message) for message in (friend, good, rescued, binned)]
    assert places == ["INBOX", "INBOX", provider.junk, provider.junk]

    owner.read(good)
    owner.drag(good, provider.junk, source="INBOX")
    owner.drag(rescued, "INBOX")
    owner.drag(binned, provider.trash)
    assert trained.learns() == ["good by drag", "spam by drag"]
    assert provider.where(rescued) == "INBOX"


def test_undo(trained, provider, make):
    trained.puts_in(provider.junk, undone := make("lottery"))
    trained.command("undo", "--since", "1h", "--yes")
    assert trained.learns() == []
    assert provider.where(undone) == "INBOX"


@pytest.mark.parametrize(("name", "settings", "mail"), CREATED, ids=[one[0] for one in CREATED])
def test_a_folder_is_made_used_and_rescued_from(owner, trained, provider, name, settings, mail):
    trained.configure(**settings)
    folder, message = provider.parent + name, owner.receive(**mail)
    assert trained.learns() == trained.learns() == []
    assert provider.where(message) == folder
    assert owner.subscribed(folder)
    owner.drag(message, "INBOX", source=folder)
    assert trained.learns() == ["good by drag"]
    assert provider.where(message) == "INBOX"


def test_filing_and_a_rename(owner, sorter, provider):
    receipts, bills = provider.parent + "Receipts", provider.parent + "Bills"
    owner.put(receipts, *owner.samples.many("receipt", 25))
    owner.put("INBOX", *owner.samples.many("work", 25))
    sorter.configure(file_into=[receipts])
    sorter.once()
    owner.rename(receipts, bills)
    receipt = owner.receive("receipt")
    sorter.once()
    assert provider.where(receipt) == bills
