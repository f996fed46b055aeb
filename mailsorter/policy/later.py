"""What the bulk folder takes: only more of what the owner ignores. The first of anything stays."""

from collections.abc import Sequence
from heapq import nlargest
from operator import attrgetter, le
from typing import NamedTuple

from mailsorter.mail.kinds import Form, Kind, Words, likeness, without_names
from mailsorter.policy.history import RECENT, Received
from mailsorter.policy.settling import SAME_WORDS

REPEATS = 3  # So many notices in the same words, or posts to a list, must have been left unread.
LIST_FOLLOWED = 0.1  # A list stays for as long as this share is read. Nobody reads every post.
LEAST_SHARED = 0.3  # of a notice's words must be those that all the earlier ones have


class Habit(NamedTuple):
    """What the owner did with earlier mail of the same kind from the same sender."""

    kind: Kind
    read: int = 0
    unread: int = 0
    unread_lately: int = 0  # since the last one that was read

    @property
    def odds(self) -> float:
        """That the next will be left unread."""
        return (self.unread + 1) / (self.read + 1)

    def is_ignored(self, threshold: float) -> bool:
        match self.kind:
            case Kind.MAILING:
                is_plain = self.unread > 0
            case Kind.NOTICE:  # It may matter, so each one that was read counts for more.
                is_plain = self.unread_lately >= REPEATS <= self.unread / (self.read + 1)
            case Kind.POST:
                is_read = self.read >= LIST_FOLLOWED * (self.read + self.unread)
                is_plain = self.unread >= REPEATS and not is_read
            case Kind.LETTER:
                is_plain = False
        return is_plain and self.odds >= threshold

    def in_words(self) -> str:
        total = self.read + self.unread
        if self.kind is Kind.LETTER:
            return "a person wrote it"
        if not total:
            return "it is the first of its kind"
        if total == 1:
            return "you read the last one" if self.read else "you left the last one unread"
        if not self.read:
            return f"you left the last {total} of these unread"
        return f"you read {self.read} of the last {total} of these"


def habit_with(form: Form, kind: Kind, earlier: Sequence[Received]) -> Habit:
    """`earlier` is the mail under one of the sender's names, newest first."""
    told = [one for one in earlier if one.fate.is_read or one.fate.is_ignored]
    match kind:
        case Kind.MAILING:
            alike = [one for one in told if _may_have_been_a_mailing(one.form)]
        case Kind.NOTICE:
            alike = _in_the_same_words(form, told)
        case Kind.POST:
            alike = told
        case Kind.LETTER:
            alike = []
    read = [one.fate.is_read for one in alike[:RECENT]]
    return Habit(kind, sum(read), len(read) - sum(read), [*read, True].index(True))


def _may_have_been_a_mailing(form: Form) -> bool:
    return form.kind is Kind.MAILING or (form.kind is None and form.unsubscribe)


def _in_the_same_words(form: Form, earlier: Sequence[Received]) -> list[Received]:
    """The words that the nearest notices share are their template, and the rest is filled in.

    A failure lacks some of the words of a success, or adds more than successes differ by.
    """
    notices = [
        one
        for one in earlier
        if one.form.kind in (Kind.NOTICE, None) and one.form.unsubscribe == form.unsubscribe
    ]

    def nearness(one: Received) -> float:
        return likeness(*_comparable(form, one.form))

    nearest = nlargest(REPEATS, notices, key=nearness)
    words = attrgetter("words" if all(one.form.kind for one in nearest) else "subject")
    if not (nearest and _fits(words(form), [words(one.form) for one in nearest])):
        # Near misses can show that the owner reads such mail, but are too few to put it off.
        return [one for one in nearest if nearness(one) >= SAME_WORDS][: REPEATS - 1]
    template = Form(
        Kind.NOTICE,
        subject=frozenset.intersection(*(one.form.subject for one in nearest)),
        opening=frozenset.intersection(*(words(one.form) for one in nearest)),
    )
    return [one for one in notices if le(*_comparable(template, one.form))]


def _fits(words: Words, examples: Sequence[Words]) -> bool:
    """Whether it has the whole template, and not much more filled in than the examples have."""
    template = frozenset.intersection(*examples)
    if not (template <= words and len(template) >= max(LEAST_SHARED * len(words), 1)):
        return False
    filled_in, usual = words - template, [one - template for one in examples]
    # Where only names have varied, a word such as "not" is no value that was filled in.
    has_new_wording = without_names(filled_in) and not any(map(without_names, usual))
    return len(filled_in) <= 2 * max(map(len, usual)) and not has_new_wording


def _comparable(form: Form, other: Form) -> tuple[Words, Words]:
    """Of old mail, only the subject may be known."""
    return (form.words, other.words) if other.kind else (form.subject, other.subject)
