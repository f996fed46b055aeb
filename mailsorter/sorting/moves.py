"""Ask the server for the moves that were committed to. The plan finds out how each one ended."""

from collections import defaultdict

from mailsorter.errors import FolderError
from mailsorter.learning.verdict import Outcome
from mailsorter.sorting.folders import CANNOT_MOVE, Layout
from mailsorter.sorting.work import Work
from mailsorter.store.records import Folder, Message, Move


def send_moves(work: Work, layout: Layout) -> bool:
    """Returns whether the server was asked for any."""
    if not work.session.can_move:
        work.failure = CANNOT_MOVE
    if work.session.read_only or not work.session.can_move:
        return False
    present = {folder.name: folder for folder in work.store.folders.present()}
    routes: dict[tuple[Folder, Folder], list[tuple[Message, Move]]] = defaultdict(list)
    for message in work.store.messages.ready_to_move():
        if not ((move := message.move) and message.place) or message.place.gone:
            continue
        known = layout.destination(move.outcome, move.path)
        target = present.get(known.name) if known else None
        if target is None or target.path in work.unreadable:
            if move.outcome is not Outcome.GOOD:
                work.failure = f"Mail is waiting in the inbox for the folder {move.path}."
        elif target.name in work.refusals:
            work.failure = f"Cannot move mail to {target.path}: {work.refusals[target.name]}"
        elif target is not message.place:
            routes[message.place, target].append((message, move._replace(target=target)))
    for (source, target), intents in routes.items():
        _send(work, source, target, intents)
    return bool(routes)


def _send(work: Work, source: Folder, target: Folder, intents: list[tuple[Message, Move]]) -> None:
    _commit(work, intents, durable=True)
    try:
        work.session.use(source.name, source.status.uidvalidity, writable=True)
        taken = work.session.send_to([move.uid for _, move in intents], target.name)
    except FolderError as error:
        work.refusals[target.name] = str(error)
        answers = [(m, move._replace(missed=True)) for m, move in intents]
    else:
        answers = [
            (m, move._replace(accepted=True, missed=move.uid not in taken)) for m, move in intents
        ]
    _commit(work, answers, durable=False)


def _commit(work: Work, moves: list[tuple[Message, Move]], *, durable: bool) -> None:
    with work.store.transaction(durable=durable):
        messages = [message._replace(move=move) for message, move in moves]
        work.store.messages.save(messages, work.now, changed=True)
