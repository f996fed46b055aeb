"""One drag settles one sender: what a drag says, and whose next message it reaches."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple, Protocol, Self

from mailsorter.mail.addresses import canonical, organisation
from mailsorter.mail.folders import Role
from mailsorter.mail.kinds import Form, Kind, Mail, likeness
from mailsorter.mail.proof import FAILING, UNPROVEN
from mailsorter.mail.sender import Sender
from mailsorter.policy.history import Fate, History

SEVERAL = 3  # So many junked display names at one address are one spammer.
SAME_WORDS = 0.6  # of a notice and one that was dragged
LATELY = 5  # drags
SPLIT_RETURNS = 2  # To go back to an earlier place may be a change of mind. Twice is a split.


class Destination(NamedTuple):
    """Where a sender's mail is to go."""

    role: Role  # spam, bulk, inbox or file_into
    path: str = ""  # only for file_into

    @classmethod
    def at(cls, role: Role, path: str) -> Self:
        return cls(role, path if role is Role.FILED else "")


class Settlement(NamedTuple):
    """What one drag said."""

    destination: Destination
    label: str  # whose mail it settles, in the owner's words
    sender: str  # their narrowest name. It is empty if an earlier release did not note it.
    proof: str
    form: Form  # of the dragged message, as far as it limits the drag. With no kind, nothing does.
    thread: tuple[str, ...]  # the ids of the message and of those that it cites
    time: float
    number: int = 0  # Once it is remembered: a later drag has a higher one.

    @property
    def is_junking(self) -> bool:
        return self.destination.role is Role.SPAM


class Past(Protocol):
    def history(self, name: str) -> History: ...

    def settlements(self, name: str) -> Sequence[Settlement]:
        """The newest first."""


# What a drag says


def settlement_of(
    mail: Mail, left: Role, reached: Destination, now: float
) -> tuple[list[str], Settlement] | None:
    """The names under which to remember a drag, and what it says. None if it says nothing."""
    sender, kind = mail.sender, mail.kind
    destination = _destination_meant(left, reached, kind)
    if not destination or not sender.address or mail.headers.is_bounce:
        return None
    is_junking = destination.role is Role.SPAM
    is_about_spam = is_junking or left in (Role.SPAM, Role.UNKNOWN)
    is_about_later = Role.BULK in (left, destination.role) and destination.role is not Role.FILED
    has_words = kind is Kind.NOTICE and is_about_later and not is_junking
    form = mail.form if has_words or is_junking else Form(kind, mail.form.unsubscribe)
    if sender.posts_to and not is_about_spam:
        names, label = [sender.discussion], f"the list {sender.list_id}"
    else:
        names, label = names_of(mail), _label(mail, has_words=has_words)
    return names, Settlement(
        destination, label, sender.exact, sender.proof, form, _thread(mail), now
    )


def narrowed(drag: Settlement, mail: Mail) -> Settlement:
    """What a drag that an earlier release noted says of the dragged message's own sender."""
    sender = mail.sender
    label = f"mail from {sender.in_full}"
    return drag._replace(label=label, sender=sender.exact, proof=sender.proof, thread=_thread(mail))


def names_of(mail: Mail) -> list[str]:
    return [mail.sender.exact, mail.sender.nameless, *_newsletter_names(mail)]


def _destination_meant(left: Role, reached: Destination, kind: Kind) -> Destination | None:
    """A person writes about many things, so their mail is never settled in a folder."""
    is_machines = kind is not Kind.LETTER
    if reached.role in (Role.SPAM, Role.BULK) or (reached.role is Role.FILED and is_machines):
        return reached
    # To archive what was put off, or in doubt, is no wish to see the next in the inbox.
    is_wanted_back = (
        (left is Role.SPAM and reached.role.is_kept)
        or (left in (Role.UNKNOWN, Role.BULK) and reached.role in (Role.INBOX, Role.FILED))
        or (left is Role.FILED and reached.role is Role.INBOX and is_machines)
    )
    return Destination(Role.INBOX) if is_wanted_back else None


def _thread(mail: Mail) -> tuple[str, ...]:
    return mail.headers.message_id or mail.headers.fingerprint.hex(), *mail.headers.cites


def _label(mail: Mail, *, has_words: bool) -> str:
    what = "mail" if mail.kind is Kind.LETTER else f"{mail.kind}s"
    if has_words:
        what = f'notices like "{mail.headers.subject}"'
    doubt = ", failing authentication" if mail.sender.proof == FAILING else ""
    return f"{what} from {mail.sender.in_full}{doubt}"


def _newsletter_names(mail: Mail) -> list[str]:
    """The wider names that are one sender, although the address varies."""
    sender = mail.sender
    if mail.kind is Kind.MAILING:
        names = [sender.brand, "" if sender.relayed else sender.newsletter]
    elif mail.kind is Kind.NOTICE and (sender.unsubscribe or sender.list_id):
        names = [sender.brand, sender.newsletter and f"{sender.name} of {sender.newsletter}"]
    else:
        names = []
    return list(filter(None, names))


# Whom it reaches


def settled(mail: Mail, past: Past, written: float | None) -> Settlement | None:
    """The drag that decides on this message. The owner last wrote to its sender at `written`."""
    drags = _reaching(mail, past)
    if written is not None:
        drags = [one for one in drags if not (one.is_junking and one.time <= written)]
    if not drags or _is_forgiven(drags, mail.sender, past, is_correspondent=written is not None):
        return None
    history = past.history(mail.sender.exact)
    return None if _is_another_notice(drags, mail, history) else _unless_split(drags, history)


def is_spared(mail: Mail, past: Past) -> bool:
    """Whether the owner has junked other mail from the sender, by a drag that is not about this."""
    drags = [one for one in past.settlements(mail.sender.exact) if one.proof == mail.sender.proof]
    if not (drags and drags[0].is_junking):
        return False
    history = past.history(mail.sender.exact)
    return not _covers(drags[0], mail) or _is_another_notice(drags, mail, history)


def settled_list(sender: Sender, past: Past) -> Settlement | None:
    """It takes a second author's post to move those of an author whose mail has been kept."""
    drags = past.settlements(sender.discussion) if sender.discussion else []
    drags = [one for one in drags if not one.is_junking]
    if not drags:
        return None
    authors = {one.sender for one in drags}
    is_one_other = len(authors) == 1 and authors.isdisjoint(["", sender.exact])
    if is_one_other and past.history(sender.exact).has_kept_mail:
        return None
    return _unless_split(drags, past.history(sender.discussion))


def _reaching(mail: Mail, past: Past) -> list[Settlement]:
    """The drags that speak of this message, newest first."""
    sender = mail.sender

    def under(name: str) -> list[Settlement]:
        return [one for one in past.settlements(name) if one.proof == sender.proof]

    own, at_address = under(sender.exact), under(sender.nameless)
    wider = [one for name in _newsletter_names_if_dragged(mail, under) for one in under(name)]
    if _is_one_spammer(at_address, past, sender):
        wider += at_address
    elif sender.unsubscribe and not sender.relayed:
        # A forum signs the same notice with the name of whoever caused it. It is one subscription.
        wider += (one for one in at_address if one.form.words and not one.is_junking)
    if wider:
        history = past.history(sender.exact)
        wider = [one for one in wider if not _stands_apart(history, own, one)]
    found = {one.number: one for one in (*own, *wider, *_from_earlier_releases(sender, past))}
    return [found[n] for n in sorted(found, reverse=True) if _covers(found[n], mail)]


def _newsletter_names_if_dragged(mail: Mail, under: Callable[[str], list[Settlement]]) -> list[str]:
    """Most senders were never dragged, and then their mail's kind need not be worked out."""
    sender = mail.sender
    may_be = sender.newsletter or (sender.brand and under(sender.brand))
    return _newsletter_names(mail) if may_be else []


def _is_one_spammer(at_address: Sequence[Settlement], past: Past, sender: Sender) -> bool:
    return (
        len({one.sender for one in at_address}) >= SEVERAL
        and all(one.is_junking for one in at_address)
        and not past.history(sender.carrier).has_kept_mail
    )


def _stands_apart(history: History, own: Sequence[Settlement], drag: Settlement) -> bool:
    """A drag never reaches another name that has kept mail of its own."""
    if history.has_kept_mail or (own and own[0].destination.role in (Role.INBOX, Role.FILED)):
        return True
    return drag.is_junking and any(one.fate is Fate.WAITING for one in history.mail)


def _from_earlier_releases(sender: Sender, past: Past) -> list[Settlement]:
    """A drag whose message was gone before the upgrade stands under the wide names that it had."""
    if sender.proof == FAILING:
        return []
    address, domain = canonical(sender.address), organisation(sender.address)
    names = [address, canonical(sender.author)] if sender.relayed else [address]
    if sender.unsubscribe or sender.list_id:
        names.append(f"{sender.name.casefold()} from {domain}")
    if sender.list_id and not sender.is_post:
        names += f"list {sender.list_id}", sender.newsletter
    proofs = sender.proof, f"{sender.proof} {address}".strip()
    drags = (one for name in names for one in past.settlements(name))
    return [one for one in drags if not one.sender and one.proof in proofs]


def _covers(drag: Settlement, mail: Mail) -> bool:
    """A sender's kinds of mail are settled apart."""
    kind, role = drag.form.kind, drag.destination.role
    is_persons = mail.kind is Kind.POST or kind is mail.kind is Kind.LETTER
    if role in (Role.SPAM, Role.FILED) and not is_persons and mail.has_code:
        return False
    if kind is Kind.LETTER:
        return role is not Role.BULK or mail.kind is not Kind.NOTICE
    if kind is None:  # An earlier release told by its words which notice could not wait.
        return role is not Role.BULK or mail.kind is not Kind.NOTICE or mail.form.unsubscribe
    if drag.form.words and not drag.is_junking:
        return _is_alike(drag.form, mail.form)
    # A cold seller follows a mailing with a letter.
    return kind is mail.kind or (mail.kind is Kind.LETTER and role in (Role.SPAM, Role.INBOX))


def _is_alike(one: Form, other: Form) -> bool:
    return likeness(one.words, other.words) >= SAME_WORDS and one.unsubscribe == other.unsubscribe


def _is_another_notice(drags: Sequence[Settlement], mail: Mail, history: History) -> bool:
    """To junk one survey from a bank whose mail is kept says nothing of its alerts. Two do."""
    last, *earlier = drags
    is_the_first = last.is_junking and last.form.kind and not (earlier and earlier[0].is_junking)
    if not (is_the_first and history.has_kept_mail and mail.kind is Kind.NOTICE):
        return False
    return not _is_alike(last.form, mail.form)


def _is_forgiven(
    drags: Sequence[Settlement], sender: Sender, past: Past, *, is_correspondent: bool
) -> bool:
    """One junked message or thread may be a forgery, or from an account that was broken into."""
    junked = list(next(groupby(drags, key=lambda one: one.is_junking))[1])
    if not junked[0].is_junking:
        return False
    threads, seen = 0, set[str]()
    for one in reversed(junked):
        threads += seen.isdisjoint(one.thread)
        seen.update(one.thread)
    history = past.history(sender.exact)
    could_be_forged = sender.proof == UNPROVEN and history.was_long_kept(junked[0].time)
    return threads == 1 and (is_correspondent or could_be_forged)


def _unless_split(drags: Sequence[Settlement], history: History) -> Settlement | None:
    """The latest drag wins, unless the owner sends this mail to several places by turns."""
    places = [one.destination for one in drags[:LATELY]]
    if _runs(places) - len(set(places)) >= SPLIT_RETURNS:
        return None
    filed = [one.filed_in for one in history.mail if one.filed_in]
    return None if places[0].role is Role.FILED and _runs(filed) > 2 else drags[0]


def _runs(places: Sequence[object]) -> int:
    return sum(1 for _ in groupby(places))
