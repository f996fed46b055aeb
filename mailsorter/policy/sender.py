"""One record of all that the owner has said or done about a message's sender."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from mailsorter.mail.addresses import canonical
from mailsorter.mail.kinds import Kind, Mail
from mailsorter.mail.proof import FAILING, UNPROVEN
from mailsorter.mail.sender import Sender
from mailsorter.policy.later import Habit, habit_with
from mailsorter.policy.settling import Past, Settlement, is_spared, settled, settled_list


class Memory(Past, Protocol):
    """What an account remembers. The daemon asks its store, and a replay keeps its own."""

    def was_sent(self, message_id: str) -> bool: ...

    def is_own(self, address: str) -> bool: ...

    def written_to(self, address: str) -> float | None:
        """When the owner last wrote to this very address."""

    def thread_folder(self, cited: list[str]) -> str | None:
        """The `file_into` folder, if one holds the nearest known message of those cited."""


class Record(NamedTuple):
    author: str = ""  # the claimed one, if the message came by a carrier that can be believed
    may_be_forged: bool = False
    verified: bool = False  # The owner's server vouches for a sender who has not been junked.
    correspondent: bool = False
    long_kept: bool = False
    recurs: bool = False
    settled: Settlement | None = None
    spared: bool = False  # The owner has junked another kind of the sender's mail.
    habit: Habit | None = None  # only for an account with a `bulk_folder`
    # Its list and its thread
    list_settled: Settlement | None = None
    owner_posts: bool = False
    own_post: bool = False  # A list has sent the owner's own message back.
    answers_owner: bool = False
    thread_folder: str | None = None

    @property
    def is_junked(self) -> bool:
        return bool(self.settled and self.settled.is_junking)


def recall(mail: Mail, memory: Memory, now: float, *, habits: bool = False) -> Record:
    sender, cited = mail.sender, mail.headers.cites
    author, may_be_forged = authorship(sender, memory)
    written = None if may_be_forged else _last_written(sender, author, memory)
    drag = settled(mail, memory, written)
    is_junked = bool(drag and drag.is_junking)
    histories = [memory.history(name) for name in _own_names(sender)]
    is_listed = bool(sender.list_id or sender.relayed)
    return Record(
        author,
        may_be_forged,
        verified=not (
            may_be_forged or sender.proof == UNPROVEN or histories[-1].was_junked_with(sender.proof)
        ),
        correspondent=written is not None and not is_junked,
        long_kept=not (may_be_forged or is_junked)
        and any(history.is_trusted(now, sender.proof) for history in histories),
        recurs=histories[-1].recurs,
        settled=drag,
        spared=not drag and is_spared(mail, memory),
        habit=_habit(mail, memory) if habits else None,
        list_settled=settled_list(sender, memory),
        owner_posts=habits and sender.is_post and _has_posted(mail, memory),
        own_post=is_listed and memory.was_sent(mail.headers.message_id),
        answers_owner=any(map(memory.was_sent, cited)),
        thread_folder=memory.thread_folder(cited),
    )


def authorship(sender: Sender, memory: Memory) -> tuple[str, bool]:
    """The first two fields of the `Record`, which are all that the owner's rules ask of it."""
    author = sender.author if sender.author and _is_believed(sender, memory) else ""
    return author, _may_be_forged(sender, author, memory)


def _is_believed(sender: Sender, memory: Memory) -> bool:
    """Anyone can claim to be a list or a form, and name a friend of the owner as the author."""
    is_known = memory.written_to(canonical(sender.address)) is not None
    return sender.proof != FAILING and (is_known or memory.history(sender.carrier).has_kept_mail)


def _may_be_forged(sender: Sender, author: str, memory: Memory) -> bool:
    """The one definition. Spammers like to write from the owner's own address."""
    return (
        sender.proof == FAILING
        or (sender.proof == UNPROVEN and memory.is_own(canonical(author or sender.address)))
        or memory.history(sender.carrier).expects_another_proof(sender.proof)
    )


def _last_written(sender: Sender, author: str, memory: Memory) -> float | None:
    """To write to a plain address trusts its tags. To unsubscribe by mail trusts nobody."""
    addresses = {author, canonical(author)}
    if not (sender.relayed and sender.author):
        addresses |= {sender.address, canonical(sender.address)}
    elif sender.address != canonical(sender.address):  # An alias has a tag for each author.
        addresses.add(sender.address)
    addresses -= {"", sender.posts_to, *sender.leave_by}
    times = (memory.written_to(one) for one in addresses if not memory.is_own(canonical(one)))
    return max((time for time in times if time is not None), default=None)


def _own_names(sender: Sender) -> list[str]:
    """From narrow to wide, the names whose mail is taken to be this sender's."""
    return [sender.exact, sender.carrier] if sender.is_plain else [sender.exact]


def _habit(mail: Mail, memory: Memory) -> Habit:
    """The narrowest name that has evidence decides."""
    habits = []
    for name in _names_with_habits(mail):
        earlier = [one for one in memory.history(name).mail if one.key != mail.key]
        habits.append(habit := habit_with(mail.form, mail.kind, earlier))
        if habit.read or (habit.unread and mail.kind is not Kind.NOTICE):
            return habit
    return max(habits, key=lambda habit: habit.unread, default=Habit(mail.kind))


def _names_with_habits(mail: Mail) -> Iterator[str]:
    if mail.kind is Kind.POST:
        yield mail.sender.discussion
    elif mail.kind is not Kind.LETTER:
        yield from _own_names(mail.sender)
        if mail.kind is Kind.MAILING and mail.sender.brand:
            yield mail.sender.brand


def _has_posted(mail: Mail, memory: Memory) -> bool:
    """A list that does not give its address is taken to be the one in To."""
    addresses = [mail.sender.posts_to] if mail.sender.posts_to else mail.headers.addresses("to")
    return any(memory.written_to(one) is not None and not memory.is_own(one) for one in addresses)
