"""Ask the server for the moves that were committed to. The plan finds out how each one ended."""

from collections import defaultdict
from collections.abc import Sequence

from mailsorter.errors import FolderError
from mailsorter.learning.verdict import Outcome
from mailsorter.sorting.folders import CANNOT_MOVE, Layout
from mailsorter.sorting.work import Work
from mailsorter.store.records import Folder, Message


def send_moves(work: Work, layout: Layout, refused: set[str]) -> bool:
    """Returns whether any was asked for. Targets that refuse are added to `refused`."""
    if not work.session.can_move:
        work.failure = CANNOT_MOVE
    if work.session.read_only or not work.session.can_move:
        return False
    present = {folder.name: folder for folder in work.store.folders.present()}
    routes: dict[tuple[Folder, Folder], list[Message]] = defaultdict(list)
    for message in work.store.messages.ready_to_move():
        if not (message.move and message.place) or message.place.gone:
            continue
        known = layout.destination(message.move.outcome, message.move.path)
        target = present.get(known.name) if known else None
        if target is None or target.path in work.unreadable:
            if message.move.outcome is not Outcome.GOOD:
                work.failure = f"Mail is waiting in the inbox for the folder {message.move.path}."
        elif target is not message.place and target.name not in refused:
            routes[message.place, target].append(message)
    for (source, target), messages in routes.items():
        try:
            _send(work, source, target, messages)
        except FolderError as error:
            refused.add(target.name)
            work.failure = f"Cannot move mail to {target.path}: {error}"
    return bool(routes)


def _send(work: Work, source: Folder, target: Folder, messages: Sequence[Message]) -> None:
    def record(*, accepted: bool) -> None:
        asked = [
            m._replace(move=m.move._replace(target=target, accepted=accepted))
            for m in messages
            if m.move
        ]
        with work.store.transaction(durable=not accepted):
            work.store.messages.save(asked, work.now, changed=True)

    work.session.use(source.name, source.status.uidvalidity, writable=True)
    record(accepted=False)
    work.session.send_to((m.move.uid for m in messages if m.move), target.name)
    record(accepted=True)
