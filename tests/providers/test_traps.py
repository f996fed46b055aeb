"""Things that servers may do, and that IMAP libraries are known to get wrong."""

import re
import time
from contextlib import closing
from datetime import datetime, timedelta, timezone

import pytest

from tests.owner import Owner, ago
from tests.sorter import Sorter

NAMESPACE_WITH_EXTENSION = b'* NAMESPACE (("" "/" "X-PARAM" ("FLAG"))) NIL NIL\r\n'


def before_the_end_of(name, line):
    """A script that adds a line to the answer to every such command."""

    def script(command, reply):
        ends = command and command.name == name and reply.startswith(command.tag)
        return line + b"\r\n" + reply if ends else reply

    return script


@pytest.mark.parametrize("password", ["pässwörd 密码", 'a "b" \\c {4}'])
def test_any_password_works(server, tmp_path, password):
    with closing(Owner(server, server.add_user(password=password))) as owner:
        owner.put_history(good=1, spam=1)
        assert len(Sorter(tmp_path, owner).learns()) == 2


@pytest.mark.parametrize("server", ["default", {"hide": "MOVE"}], indirect=True)
def test_the_owner_takes_the_message_just_before_the_move(owner, trained, proxy):
    spam = owner.receive("pills")

    def snatch(command):
        if command.name in ("UID MOVE", "UID COPY"):
            owner.drag(spam, "Archive")

    proxy.on_command = snatch
    log = trained.once(exit_code=None).output + trained.once().output
    assert owner.where(spam) == "Archive"
    assert "moved to Junk" not in log


def test_a_namespace_may_have_an_extension(trained, proxy, make):
    proxy.on_reply = lambda _, r: NAMESPACE_WITH_EXTENSION if r.startswith(b"* NAMESPACE") else r
    assert trained.sorts(make("pills")) == "Junk"


def test_the_answer_to_a_search_may_have_several_lines(owner, sorter, proxy):
    owner.put_history()
    proxy.on_reply = lambda _, reply: re.sub(rb"\A(\* SEARCH \d+) ", rb"\1\r\n* SEARCH ", reply)
    assert len(sorter.learns()) == 72


@pytest.mark.parametrize("name", [b"Entw\xfcrfe", "Übrige".encode()])
def test_a_name_that_is_not_ascii_goes_back_byte_for_byte(owner, sorter, proxy, make, name):
    owner.put("Alias", make("work"))
    asked = []

    def translate(command):
        asked.append(command.arguments)
        command.arguments = command.arguments.replace(name, b"Alias")

    proxy.on_command = translate
    proxy.on_reply = lambda _, reply: reply.replace(b" Alias", b' "%s"' % name)
    assert sorter.learns() == ["good by history"]
    assert b'"%s"' % name in asked


def test_the_newest_message_is_not_taken_for_a_new_one(owner, sorter):
    owner.put_history()
    old = owner.receive("pills")
    sorter.once()
    owner.delete(owner.receive("work"))  # UIDNEXT rises, and `UID n:*` now answers with `old`.
    sorter.once()
    assert owner.where(old) == "INBOX"


def test_a_reply_line_may_be_over_a_megabyte(trained, proxy, make):
    proxy.on_reply = before_the_end_of("UID FETCH", b"* OK " + b"1234567 " * 150_000)
    assert trained.sorts(make("pills")) == "Junk"


def test_news_about_one_message_is_not_pinned_on_another(owner, trained, proxy, make):
    uid = owner.imap.folder_status("INBOX")[b"UIDNEXT"]
    proxy.on_reply = before_the_end_of("UID FETCH", rb"* %d FETCH (FLAGS (\Seen \Flagged))" % uid)
    assert trained.sorts(make("pills")) == "Junk"
    assert trained.lessons(source="flag") == []


@pytest.mark.parametrize("hours", [-11, 13])
def test_arrival_dates_may_be_in_any_zone(owner, trained, proxy, make, hours):
    def rezone(found):
        moment = datetime.strptime(found[1].decode(), "%d-%b-%Y %H:%M:%S %z")
        local = moment.astimezone(timezone(timedelta(hours=hours)))
        return f'INTERNALDATE "{local:%d-%b-%Y %H:%M:%S %z}"'.encode()

    proxy.on_reply = lambda _, reply: re.sub(rb'INTERNALDATE "(.*?)"', rezone, reply)
    fetched, restored = make("pills"), make("pills")  # Mail that is over a day old is an import.
    owner.put("INBOX", fetched, flags=[], date=ago(hours=21))
    trained.once()
    owner.put("INBOX", restored, flags=[], date=ago(hours=27))
    trained.once()
    assert [owner.where(fetched), owner.where(restored)] == ["Junk", "INBOX"]


def test_a_message_that_the_server_cannot_read_does_not_hold_up_the_next(owner, trained, proxy):
    broken = owner.imap.folder_status("INBOX")[b"UIDNEXT"] + 1
    spam = [owner.receive("pills") for _ in range(3)]

    def refuse(command):
        if command.name != "UID FETCH" or command.folder != "INBOX" or b"[]" not in command.line:
            return None
        ranges = [[*map(int, r.split(b":"))] for r in command.arguments.split()[0].split(b",")]
        return any(r[0] <= broken <= r[-1] for r in ranges) and b"NO [SERVERBUG] Internal error"

    proxy.on_command = refuse
    trained.once(exit_code=None)
    assert [owner.where(message) for message in spam] == ["Junk", "INBOX", "Junk"]


@pytest.mark.parametrize("order", ["%(news)s%(idling)s", "%(idling)s%(news)s"])
def test_news_that_comes_with_the_start_of_idle_is_heard(owner, trained, proxy, order):
    trained.configure(poll_interval="1h")
    waiting = [owner.samples.make("pills")]

    def tell_only_at_the_start(command, reply):
        if not command or command.name != "IDLE":
            return reply
        if reply.startswith(b"+") and waiting:
            owner.deliver(waiting.pop())
            return (order % {"news": "* 43 EXISTS\r\n", "idling": reply.decode()}).encode()
        return b"" if reply.startswith(b"*") else reply

    proxy.on_reply = tell_only_at_the_start
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: "moved to Junk" in daemon.log())


def test_a_hang_up_during_idle_is_noticed(owner, trained, proxy):
    trained.configure(poll_interval="1h")
    with trained.daemon() as daemon:
        daemon.wait_until(proxy.idling)
        proxy.hang_up()
        daemon.junks(owner)


def test_a_socket_that_dies_silently_is_replaced(owner, trained, proxy):
    trained.configure(poll_interval="1s")
    with trained.daemon(timeout=2) as daemon:
        daemon.wait_until(proxy.idling)
        proxy.stall()
        daemon.junks(owner)


@pytest.mark.parametrize("answer", [b"NO Not now", b"OK Done", b"* BYE Going down\r\nNO Bye"])
def test_a_server_that_will_not_idle_causes_no_busy_loop(trained, proxy, answer):
    trained.configure(poll_interval="1h")
    proxy.on_command = lambda command: command.name == "IDLE" and answer
    with trained.daemon() as daemon:
        daemon.wait_until(lambda: proxy.count("IDLE"))
        time.sleep(1.5)  # A slow machine can only make this pass.
    assert proxy.count("IDLE") <= 5


def test_a_cut_during_the_login_is_not_taken_for_a_wrong_password(owner, trained, proxy):
    proxy.cut_after("LOGIN")
    with trained.daemon() as daemon:
        daemon.junks(owner)
    assert proxy.cuts == 1
