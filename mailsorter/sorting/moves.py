"""Ask the server for the moves that were committed to. The plan finds out how each one ended."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple

from mailsorter.errors import FolderError
from mailsorter.policy.verdict import Outcome
from mailsorter.sorting.folders import CANNOT_MOVE, Layout
from mailsorter.sorting.work import Work
from mailsorter.store.records import Attempt, Folder, Message, Move

REFUSALS = 3  # from one folder in one pass, before the rest wait for the next


class _Intent(NamedTuple):
    message: Message
    move: Move


def send_moves(work: Work, layout: Layout) -> bool:
    """Returns whether the server was asked for any."""
    if not work.session.can_move:
        work.failure = CANNOT_MOVE
    if work.session.read_only or not work.session.can_move:
        return False
    asked = False
    for (source, target), intents in _routes(work, layout).items():
        # One message can make the server refuse a whole batch, so those that failed go singly.
        fresh = [intent for intent in intents if not intent.move.failures]
        failed = sorted((i for i in intents if i.move.failures), key=lambda i: i.move.failures)
        refusals = work.refusals[target.path]
        for batch in filter(None, [fresh, *([intent] for intent in failed)]):
            if len(refusals) >= REFUSALS:
                work.failure = f"Cannot move mail to {target.path}: {refusals[-1]}"
                break
            asked = True
            if refusal := _send(work, source, target, batch):
                refusals.append(refusal)
    return asked


def _routes(work: Work, layout: Layout) -> dict[tuple[Folder, Folder], list[_Intent]]:
    present = {folder.name: folder for folder in work.store.folders.present()}
    routes: dict[tuple[Folder, Folder], list[_Intent]] = defaultdict(list)
    for message in work.store.messages.ready_to_move():
        if not ((move := message.move) and message.place) or message.place.gone:
            continue
        known = layout.destination(move.outcome, move.path)
        target = present.get(known.name) if known else None
        if target is None or target.path in work.unreadable:
            trouble = f"Mail is waiting in the inbox for the folder {move.path}."
            if move.outcome is Outcome.GOOD:
                work.warnings.append(trouble)
            else:
                work.failure = trouble
        elif target is not message.place:
            routes[message.place, target].append(_Intent(message, move))
    return routes


def _send(work: Work, source: Folder, target: Folder, intents: list[_Intent]) -> str | None:
    """Returns why, if nothing was taken."""

    def commit(attempts: Iterable[Attempt], *, durable: bool = False) -> None:
        messages = [
            message._replace(move=move._replace(attempt=attempt))
            for (message, move), attempt in zip(intents, attempts, strict=False)
        ]
        with work.store.transaction(durable=durable):
            work.store.messages.save(messages, work.now, changed=True)

    attempt, uids = Attempt(target, target.status.uidnext), [move.uid for _, move in intents]
    commit(repeat(attempt), durable=True)
    try:
        work.session.use(source.name, source.status.uidvalidity, writable=True)
        taken = work.session.send_to(uids, target.name, target.status.uidvalidity)
    except FolderError as error:
        commit(repeat(attempt._replace(missed=True)))
        return str(error)
    commit(attempt._replace(accepted=True, missed=uid not in taken) for uid in uids)
    return None if taken else "the server answered OK, and moved nothing"
