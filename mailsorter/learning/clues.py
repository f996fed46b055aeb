"""Why the models say what they say, in words that a person can read."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mailsorter.learning.features import (
    ADDRESS_SIGNS,
    Features,
    as_features,
    extract,
    fields_of,
    tokens_of,
)
from mailsorter.learning.filing.evidence import TERMS, Comparison, Field
from mailsorter.learning.filing.model import FilingModel
from mailsorter.learning.index import Floats, Ints, Numbers
from mailsorter.learning.lesson import Lesson
from mailsorter.learning.likeness import SpamExamples, outline_of
from mailsorter.learning.spam import SpamModel
from mailsorter.learning.tokens import laid_out
from mailsorter.mail.content import read

LONGEST_CLUE = 40
MAKING_CLUE = "how it was made"  # Its single traits would mean little to a reader.

# Writing with no spaces is shown two characters at a time: most Chinese words are that long.
_WORD = re.compile(r"\s?([\u3040-\u9fff]{1,2}|[^\s\u3000-\u9fff\uff01-\uff20]+)")
_EDGE_SIGNS = "\"'()<>[]{}.,:;!?*=|" + ADDRESS_SIGNS

FAINT = 0.2  # log odds; a clue to a folder that is worth less is not shown
WORDS_SHOWN, NEWEST_SHOWN, LIKEST_SHOWN = 4, 10, 5
# A sender's bounce address may differ each time.
SAME_SENDER, NEARLY_THE_SAME = 0.65, 0.85

# Each kind of clue, with the terms that make it up.
_KINDS = {
    "sender": ("sender", "sender lately"),
    "recipients": ("recipients",),
    "subject": ("subject",),
    "text": ("text",),
    "headers and links": ("other",),
    "like messages": ("neighbours",),
    "name": ("name",),
    "use": ("size", "newness", "lately"),
}
_FIELDS = {
    "recipients": Field.RECIPIENTS,
    "subject": Field.SUBJECT,
    "text": Field.TEXT,
    "headers and links": Field.OTHER,
}


def strongest_clues(raw: bytes, model: SpamModel, count: int) -> list[tuple[str, float]]:
    """Up to `count` clues each way, from the most spammy (positive) to the most good.

    A clue is a word, with the log odds of all the features that start in it.
    """
    clues = sorted(evidence_by_word(raw, model.evidence).items(), key=lambda clue: -clue[1])
    spammy = [clue for clue in clues if clue[1] > 0][:count]
    good = [clue for clue in reversed(clues) if clue[1] < 0][:count]
    return spammy + good[::-1]


def evidence_by_word(raw: bytes, evidence_of: Callable[[Features], Numbers]) -> dict[str, float]:
    """For each word, the total evidence of the features that start in it."""
    fields = fields_of(read(raw))
    names = {field: _clue_at_each_place(field, text) for field, text in fields._asdict().items()}
    found, owners = [], []
    for field, family, tokens in tokens_of([fields]):
        own = slice(tokens.firsts[0], tokens.lasts[0])
        found.append(as_features(family, tokens)[own])
        owners += [names[field][place] for place in tokens.places[own]]
    features, which, times = np.unique(
        np.concatenate(found), return_inverse=True, return_counts=True
    )
    totals: dict[str, float] = defaultdict(float)
    for word, evidence in zip(owners, (evidence_of(features) / times)[which], strict=True):
        if word:
            totals[word] += float(evidence)
    return totals


def _clue_at_each_place(field: str, text: str) -> list[str]:
    text = laid_out([text])
    clues = [""] * len(text)
    for match in _WORD.finditer(text):
        word = match[1].strip(_EDGE_SIGNS).lower()[:LONGEST_CLUE]
        if any(map(str.isalnum, word)):
            clue = _labelled(word, field, text, match.start(1))
            clues[match.start() : match.end()] = [clue] * len(match[0])
    return clues


def _labelled(word: str, field: str, text: str, place: int) -> str:
    if field == "header":
        name = text[:place].rpartition("\n")[2].partition(":")[0].strip()
        return f"{name}: {word}" if name else f"has {word}"
    if field == "making":
        return MAKING_CLUE
    if field == "route":  # Only the hosts in a Received line mean anything to a reader.
        return f"route: {word}" if "." in word else ""
    return word if field in ("subject", "opening", "text") else f"{field}: {word}"


def most_similar(
    features: Features, lessons: Sequence[Lesson], count: int
) -> list[tuple[Lesson, float]]:
    """Up to `count` lessons, each with its share of the message's likeness to itself."""
    examples = SpamExamples([features, *(lesson.features for lesson in lessons)])
    (found,) = examples.likenesses([outline_of(features)]).whole
    to_itself, to_lessons = found[0], found[1:]
    nearest = np.argsort(-to_lessons, kind="stable")[:count]
    return [
        (lessons[n], min(float(to_lessons[n] / to_itself), 1)) for n in nearest if to_lessons[n]
    ]


class FolderClue(NamedTuple):
    kind: str
    detail: str  # It may hold words of the message.
    log_odds: float  # positive for the winner, negative for the runner-up


def folder_clues(raw: bytes, model: FilingModel, winner: str, runner_up: str) -> list[FolderClue]:
    """From the strongest for the winner to the strongest against it. Both are in `model.odds`.

    They add up to more than the winner's lead, since that is cut to what has come true.
    """
    message = model.compare([extract(raw)])
    (judged,) = model.judge(message)
    found = judged.evidence
    terms = dict(zip(TERMS, (found.terms * model.mix.weights).T, strict=True))
    amounts = {kind: np.sum([terms[one] for one in its], axis=0) for kind, its in _KINDS.items()}
    amounts["use"] += model.mix.leanings_of(found)
    rows = found.folders.index(winner), found.folders.index(runner_up)
    clues = []
    for kind, amount in amounts.items():
        if abs(lead := float(amount[rows[0]] - amount[rows[1]])) >= FAINT:
            ahead, behind = rows if lead > 0 else rows[::-1]
            clues.append(FolderClue(kind, _detail(kind, raw, message, ahead, behind), lead))
    if (doubt := judged.doubt) and (best := judged.scores.argmax()) in rows:
        loss = -doubt.log_odds if best == rows[0] else doubt.log_odds
        clues.append(FolderClue(doubt.kind, doubt.detail, loss))
    return sorted(clues, key=lambda clue: -clue.log_odds)


def _detail(kind: str, raw: bytes, message: Comparison, ahead: int, behind: int) -> str:
    past, (likeness,), (shared,) = message.past, message.likeness, message.containment[Field.SENDER]
    same_sender = shared >= max(SAME_SENDER, NEARLY_THE_SAME * shared.max())
    folder, other = past.folders[ahead], past.folders[behind]

    def how_many(lessons: Ints) -> str:
        labels = past.labels[lessons].tolist()
        return f"{labels.count(ahead)} in {folder}, {labels.count(behind)} in {other}"

    match kind:
        case "sender" if len(newest := past.newest_first(same_sender)[:NEWEST_SHOWN]):
            return f"of the last {len(newest)} from this sender, {how_many(newest)}"
        case "sender":
            return f"mail from like addresses is in {folder}"
        case "like messages":
            likest = np.argsort(-likeness, kind="stable")[:LIKEST_SHOWN]
            likest = likest[likeness[likest] > 0]
            return f"of the {len(likest)} most like it, {how_many(likest)}"
        case "name":
            return f"the message names {folder}"
        case "use":
            return f"the size and recent use of {folder} and {other}"
    words = _telling_words(raw, message, _FIELDS[kind], ahead, behind)
    return ", ".join(words) or f"like those in {folder}"


def _telling_words(
    raw: bytes, message: Comparison, field: Field, ahead: int, behind: int
) -> list[str]:
    votes = message.votes
    leads = (votes[:, ahead] - votes[:, behind]) * (message.fields == field)
    by_feature = dict(zip(message.features.tolist(), leads.tolist(), strict=True))

    def lead_of(features: Features) -> Floats:
        return np.array([by_feature.get(one, 0.0) for one in features.tolist()])

    words = evidence_by_word(raw, lead_of)
    strongest = sorted(words, key=words.__getitem__, reverse=True)[:WORDS_SHOWN]
    return [word.removeprefix("recipients: ") for word in strongest if words[word] > 0]
