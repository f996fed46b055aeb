"""Folders with any name, with or without marks, under any prefix."""

import pytest

from tests.servers import on_dovecot
from tests.sorter import OUT_OF_REACH

AWKWARD = ["Entwürfe 2", "测试", "R&D", "2024", 'My "stuff"', "back\\slash", "NIL", "a (b) {3}"]
with_and_without_prefix = pytest.mark.parametrize(
    "server",
    ["dovecot", {"prefix": "INBOX.", "separator": "."}],
    indirect=True,
    ids=["plain", "prefix"],
)


@with_and_without_prefix
@pytest.mark.parametrize("name", [*AWKWARD, "Entwürfe", "Post/Übrige"])
def test_any_name_works_for_the_spam_and_the_unknown_folder(owner, sorter, make, name):
    sorter.configure(spam_folder=name, unknown_folder=f"{name} too")
    owner.put_history(junk=name)
    expected = sorted([*owner.folders(), f"{name} too"])
    sorter.once()
    assert sorter.sorts(make("pills")) == name
    sorter.configure(thresholds={"spam": OUT_OF_REACH})
    assert sorter.sorts(make("pills")) == f"{name} too"
    assert owner.folders() == expected


@with_and_without_prefix
def test_any_name_works_in_file_into(owner, sorter, make):
    shelves = dict(zip(["receipt", "list", "german", "newsletter", "work"], AWKWARD, strict=False))
    for kind, folder in (shelves | {"personal": "INBOX"}).items():
        owner.put(folder, *owner.samples.many(kind, 20))
    sorter.configure(file_into=list(shelves.values()))
    sorter.once()
    assert sorter.sorts(*map(make, shelves)) == list(shelves.values())


@on_dovecot(folders={})
@pytest.mark.parametrize(
    ("junk", "trash", "sent", "drafts"),
    [
        ("Junk-E-Mail", "Gelöschte Elemente", "Gesendete Elemente", "Entwürfe"),
        ("Courrier indésirable", "Corbeille", "Éléments envoyés", "Brouillons"),
        ("Lixo Eletrônico", "Lixeira", "Itens Enviados", "Rascunhos"),
        ("Спам", "Корзина", "Отправленные", "Черновики"),
        ("垃圾邮件", "已删除", "已发送", "草稿箱"),
        ("INBOX/spam", "INBOX/trash", "INBOX/sent", "INBOX/drafts"),
    ],
)
def test_unmarked_folders_are_known_by_their_usual_names(
    owner, sorter, make, junk, trash, sent, drafts
):
    owner.put_history(junk=junk)
    owner.put(trash, make("pills"))
    owner.put(drafts, make("personal"))
    owner.write_to("robin@friends.example", folder=sent)
    assert sorter.learns() == ["good by history"] * 42 + ["spam by history"] * 30
    friend = make("pills", sender="robin@friends.example")
    assert sorter.sorts(make("pills"), friend) == [junk, "INBOX"]


@on_dovecot(folders={"Spam": None, "Quarantaine": r"\Junk", "Vuilnis": r"\Trash"})
def test_a_mark_beats_a_usual_name_and_needs_no_name(owner, sorter, make):
    owner.put_history(junk="Spam")
    owner.put("Vuilnis", make("work"))
    assert len(sorter.learns()) == 72
    assert sorter.sorts(make("pills")) == "Quarantaine"


@on_dovecot(folders={"Junk": None, "sentmail": None})
@pytest.mark.parametrize("folder", ["sentmail/2025/May", "Sent_Items"])
def test_sent_mail_counts_in_a_subfolder_too(owner, sorter, make, folder):
    owner.put_history()
    owner.write_to("robin@friends.example", folder=folder)
    assert len(sorter.learns()) == 72
    assert sorter.sorts(make("pills", sender="robin@friends.example")) == "INBOX"


def test_a_subfolder_of_sent_can_be_in_file_into(owner, sorter):
    owner.put("Sent/Receipts", *owner.samples.many("receipt", 2))
    sorter.configure(file_into=["Sent/Receipts"])
    assert sorter.learns() == ["Sent/Receipts by history"] * 2


def test_shared_folders_are_not_the_owners(owner, sorter, proxy, make):
    owner.put("Shared/Team", make("work"))
    owner.put("Others/kim/Junk", make("pills"))
    owner.put("Shared by me", make("work"))
    namespaces = b'* NAMESPACE (("" "/")) (("Others/" "/")) (("Shared/" "/"))\r\n'
    proxy.on_reply = lambda _, reply: namespaces if reply.startswith(b"* NAMESPACE") else reply
    assert sorter.learns() == ["good by history"]


def test_a_line_break_in_a_name_reaches_no_command_and_no_terminal(owner, trained, proxy, make):
    name = b"Odd\r\nX DELETE Junk\x1b[2J"
    listing = b'* LIST () "/" {%d}\r\n%s\r\n' % (len(name), name)
    encoded = b'* LIST () "/" "Odd&AA0ACgAb-[2J"\r\n'

    def add_folders(command, reply):
        ends_list = command and command.name == "LIST" and reply.startswith(command.tag)
        return listing + encoded + reply if ends_list else reply

    proxy.on_reply = add_folders
    proxy.on_command = lambda command: b"Odd&" in command.arguments and b"NO Locked"
    spam = owner.receive("pills")
    said = trained.once(exit_code=None).output + trained.command("check", exit_code=None).output
    assert owner.where(spam) == "Junk"
    assert proxy.count("DELETE") == 0
    assert "\x1b" not in said
    assert "\r" not in said
