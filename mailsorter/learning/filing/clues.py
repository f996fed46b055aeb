"""Why one folder beat another, in words that a person can read."""

from typing import NamedTuple

import numpy as np

from mailsorter.learning.clues import evidence_by_word
from mailsorter.learning.features import Features, extract
from mailsorter.learning.filing.evidence import TERMS, votes_by_feature
from mailsorter.learning.filing.fields import Field
from mailsorter.learning.filing.model import FilingModel, Judgement
from mailsorter.learning.index import Floats, Ints

FAINT = 0.2  # log odds; a clue that is worth less is not shown
WORDS_SHOWN, NEWEST_SHOWN, LIKEST_SHOWN = 4, 10, 5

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


class FolderClue(NamedTuple):
    kind: str
    detail: str  # It may hold words of the message.
    log_odds: float  # positive for the winner, negative for the runner-up


def folder_clues(raw: bytes, model: FilingModel, winner: str, runner_up: str) -> list[FolderClue]:
    """From the strongest for the winner to the strongest against it. Both are in `model.odds`.

    They add up to more than the winner's lead, since that is cut to what has come true.
    """
    judged = model.judge(extract(raw))
    found = judged.evidence
    terms = dict(zip(TERMS, (found.terms * model.mix.weights).T, strict=True))
    amounts = {kind: np.sum([terms[one] for one in its], axis=0) for kind, its in _KINDS.items()}
    amounts["use"] += model.mix.leanings_of(found)
    amounts |= {"unfamiliar": judged.doubt, "drags": judged.boost}
    rows = found.folders.index(winner), found.folders.index(runner_up)
    clues = []
    for kind, amount in amounts.items():
        if abs(lead := float(amount[rows[0]] - amount[rows[1]])) >= FAINT:
            ahead, behind = rows if lead > 0 else rows[::-1]
            clues.append(FolderClue(kind, _detail(kind, raw, judged, ahead, behind), lead))
    return sorted(clues, key=lambda clue: -clue.log_odds)


def _detail(kind: str, raw: bytes, judged: Judgement, ahead: int, behind: int) -> str:
    message, past = judged.message, judged.message.past
    folder, other = past.folders[ahead], past.folders[behind]

    def how_many(lessons: Ints) -> str:
        labels = past.labels[lessons].tolist()
        return f"{labels.count(ahead)} in {folder}, {labels.count(behind)} in {other}"

    match kind:
        case "sender" if len(newest := past.newest_first(message.same_sender)[:NEWEST_SHOWN]):
            return f"of the last {len(newest)} from this sender, {how_many(newest)}"
        case "sender":
            return f"mail from like addresses is in {folder}"
        case "like messages":
            likest = np.argsort(-message.likeness, kind="stable")[:LIKEST_SHOWN]
            likest = likest[message.likeness[likest] > 0]
            return f"of the {len(likest)} most like it, {how_many(likest)}"
        case "name":
            return f"the message names {folder}"
        case "use":
            return f"the size and recent use of {folder} and {other}"
        case "unfamiliar":
            return f"nothing in {other} is much like it"
        case "drags" if judged.drags:
            return f"you dragged the last {judged.drags.times} of its kind to {folder}"
    words = _telling_words(raw, judged, _FIELDS[kind], ahead, behind)
    return ", ".join(words) or f"like those in {folder}"


def _telling_words(
    raw: bytes, judged: Judgement, field: Field, ahead: int, behind: int
) -> list[str]:
    message = judged.message
    votes = votes_by_feature(message)
    leads = (votes[:, ahead] - votes[:, behind]) * (message.fields == field)
    by_feature = dict(zip(message.sampled.tolist(), leads.tolist(), strict=True))

    def lead_of(features: Features) -> Floats:
        return np.array([by_feature.get(one, 0.0) for one in features.tolist()])

    words = evidence_by_word(raw, lead_of)
    strongest = sorted(words, key=words.__getitem__, reverse=True)[:WORDS_SHOWN]
    return [word.removeprefix("recipients: ") for word in strongest if words[word] > 0]
