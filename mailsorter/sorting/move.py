"""Ask the server for the moves that were committed to. `tracking` finds out how each one ended."""

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import repeat
from typing import NamedTuple

from mailsorter.errors import FolderError, Unanswered
from mailsorter.imap.link import Spot
from mailsorter.imap.session import Session
from mailsorter.sorting.expunge import removal_from
from mailsorter.sorting.layout import CANNOT_MOVE, Layout
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.tracking import moves
from mailsorter.tracking.records import (
    Attempt,
    Context,
    Finding,
    Folder,
    Happened,
    Message,
    Move,
    Stage,
)
from mailsorter.tracking.table import advance

REFUSALS = 3  # from one folder in one pass, before the rest wait for the next
BETWEEN_LOOKS = 2  # seconds, while the server may still be at a move

CANNOT_EXPUNGE = (
    "The server has no MOVE, and does not let this account expunge mail from {}, so a move would "
    "leave two copies. Mail stays there until the account has that right."
)
REFUSED_EARLIER = "the server has refused, and is asked again later."


class _Intent(NamedTuple):
    message: Message
    move: Move


@dataclass
class Mover:
    session: Session
    store: Store
    report: Report
    # Why the server has refused, by the path of the folder that the mail was to go to
    refusals: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list), init=False)

    def send(self, layout: Layout) -> bool:
        """Returns whether the server was asked for any move."""
        try:
            return self._send_all(layout)
        except Unanswered as error:  # Looking will show what came of it.
            self.report.log(f"reconnected: {error}")
            return True

    def _send_all(self, layout: Layout) -> bool:
        session = self.session
        if not session.can_move:
            self.report.failure = CANNOT_MOVE
        if session.read_only or not session.can_move:
            return False
        asked = False
        for (source, target), intents in self._routes(layout).items():
            if self._would_leave_doubles(source):
                self.report.failure = self.report.failure or CANNOT_EXPUNGE.format(source.path)
                continue
            # A copy cannot be taken back, so one message first shows that expunging works.
            on_trial = not (session.has("MOVE") or source.name in session.can_expunge_from)
            refusals = self.refusals[target.path]
            due = [one for one in intents if not session.faults.is_paused(_refusal_of(one))]
            if len(due) < len(intents):
                why = refusals[-1] if refusals else REFUSED_EARLIER
                self.report.failure = (
                    self.report.failure or f"Cannot move mail to {target.path}: {why}"
                )
            for batch in _batches(due, singly=on_trial):
                if len(refusals) >= REFUSALS:
                    self.report.failure = f"Cannot move mail to {target.path}: {refusals[-1]}"
                    break
                asked = True
                if refusal := self._send(source, target, batch):
                    refusals.append(refusal)
                    if batch[0].move.setbacks + 1 >= REFUSALS:
                        session.faults.note(_refusal_of(batch[0]), hung_up=False)
                elif on_trial:
                    return True
        return asked

    def _would_leave_doubles(self, source: Folder) -> bool:
        session, removal = self.session, removal_from(source)
        if removal in session.faults.known:
            if self.store.messages.is_any_half_moved(source):
                return True
            session.faults.clear(removal)  # The owner has removed what was stuck.
        return not (session.has("MOVE") or session.may_expunge(source.name))

    def await_answers(self) -> bool:
        """Pause if the server may still be at a move. Returns whether to look again."""
        since = self.report.now - moves.FIRST_HOLD
        if self.session.read_only or not self.store.messages.unanswered_since(
            since, self.report.now
        ):
            return False
        time.sleep(min(BETWEEN_LOOKS, moves.FIRST_HOLD))
        return True

    def _routes(self, layout: Layout) -> dict[tuple[Folder, Folder], list[_Intent]]:
        present = {folder.name: folder for folder in self.store.folders.present()}
        routes: dict[tuple[Folder, Folder], list[_Intent]] = defaultdict(list)
        for message in self.store.messages.ready_to_move():
            if not ((move := message.move) and message.place) or message.place.gone:
                continue
            known = layout.destination(move.outcome, move.path)
            target = present.get(known.name) if known else None
            if target is None or target.path in self.report.unreadable:
                trouble = f"Mail is waiting in the inbox for the folder {move.path}."
                if move.outcome.is_wanted:
                    self.report.warnings.append(trouble)
                else:
                    self.report.failure = trouble
            elif target is not message.place:
                routes[message.place, target].append(_Intent(message, move))
        return routes

    def _send(self, source: Folder, target: Folder, intents: list[_Intent]) -> str | None:
        """Returns why, if nothing was taken."""

        def commit(attempts: Iterable[Attempt], *, durable: bool = False) -> None:
            messages = [
                advance(
                    message, Finding(Happened.ATTEMPTED, attempt=attempt), Context(self.report.now)
                ).message
                for (message, _), attempt in zip(intents, attempts, strict=False)
            ]
            with self.store.transaction(durable=durable):
                self.store.messages.save(messages, self.report.now, changed=True)

        attempt, uids = Attempt(target, target.status.uidnext), [move.uid for _, move in intents]
        try:
            self.session.use(source.name, source.status.uidvalidity, writable=True)
            # It is read afresh, since the last look may have come to the target before the source.
            status = self.session.status(target.name)
            if status.uidvalidity != target.status.uidvalidity:
                raise FolderError("its messages have just been renumbered")
            attempt = Attempt(target, max(status.uidnext, attempt.uidnext))
            commit(repeat(attempt), durable=True)
            taken = self.session.send_to(uids, target.name)
        except FolderError as error:
            commit(repeat(attempt._replace(stage=Stage.REFUSED)))
            return str(error)
        accepted = attempt._replace(stage=Stage.ACCEPTED)
        commit(accepted._replace(taken=uid in taken) for uid in uids)
        return None if taken else "the server answered OK, and moved nothing"


def _refusal_of(intent: _Intent) -> Spot:
    return Spot(f"REFUSED {intent.move.entry}")


def _batches(intents: list[_Intent], *, singly: bool) -> list[list[_Intent]]:
    """One message can make the server fail a whole batch, so those that had trouble go singly."""
    fresh = [] if singly else [intent for intent in intents if not intent.move.setbacks]
    others = [intent for intent in intents if singly or intent.move.setbacks]
    others.sort(key=lambda intent: intent.move.setbacks)
    return [batch for batch in (fresh, *([intent] for intent in others)) if batch]
