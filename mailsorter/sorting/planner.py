"""Plan for each changed message, knowing what else has changed with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from mailsorter.mail.folders import Role
from mailsorter.sorting.report import Report
from mailsorter.store import Store
from mailsorter.text import plural
from mailsorter.tracking import crowds
from mailsorter.tracking.effects import Step
from mailsorter.tracking.records import SORTED_INTO, Context, Message, Route
from mailsorter.tracking.table import plan

DESTINATIONS = (*SORTED_INTO, Role.KEPT)  # A rule can name any kept folder.


@dataclass
class Planner:
    """For the changes of one look. They come in batches, and a crowd may span several."""

    store: Store
    report: Report
    context: Context  # what holds for the whole pass
    _moved: Counter[Route] = field(default_factory=Counter)
    _importing: bool = False

    def plan(self, messages: Sequence[Message]) -> list[Step]:
        context = self._context_of(messages)
        planned = [(message, plan(message, context)) for message in messages]
        # Taken one by one they would all be drags. Their number shows which are not.
        moved = [(message, step.route) for message, step in planned if step.route]
        self._moved.update(route for _, route in moved)
        one_way = {route for message, route in moved if not message.came_from(route[1])}
        context = context._replace(
            tidied={route for _, route in moved if self._moved[route] >= crowds.MANY},
            purged=set(filter(self._is_purge, one_way)),
        )
        crowded = {*context.tidied, *context.purged}
        return [plan(one, context) if step.route in crowded else step for one, step in planned]

    def finish(self) -> None:
        """All that the folders have held until now is accounted for."""
        self.store.facts.doubted_counters = {
            str(folder.id): [folder.status.uidnext, folder.status.messages]
            for folder in self.store.folders.present(Role.INBOX, *DESTINATIONS)
        }

    def _context_of(self, messages: Sequence[Message]) -> Context:
        last_pass = min(self.store.facts.last_pass, self.report.now)
        self._importing |= crowds.is_import(messages, last_pass)
        targets = {one.move.attempt.target for one in messages if one.move and one.move.attempt}
        unidentified = self.store.folders.unidentified
        return self.context._replace(
            unidentified={
                target.id: max(unidentified(target, history=False, most=1), default=0)
                for target in targets
            },
            last_pass=last_pass,
            importing=self._importing,
            possible_rescues=crowds.possible_rescues(messages, self._gaps()),
        )

    def _is_purge(self, route: Route) -> bool:
        (left, reached), count = route, self._moved[route]
        if not crowds.may_keep_deleted_mail(left, reached):
            return False
        before = self.store.messages.purged_into(reached, crowds.SEVERAL)
        is_purge = crowds.is_purge(left, reached, count, before)
        if is_purge and not before:
            path = reached.path
            self.report.log(
                f"{plural(count, 'message')} went from {left.path} to {path} as in a purge, "
                f"and taught nothing. If {path} keeps deleted mail, give it the role `trash`."
            )
        return is_purge

    def _gaps(self) -> list[crowds.Gap]:
        store, gaps = self.store, []
        counters = store.facts.doubted_counters
        is_complete = any(str(one.id) in counters for one in store.folders.present(Role.INBOX))
        for folder in store.folders.present(Role.INBOX, *DESTINATIONS):
            # All the UIDs of a folder that was made since the last look are new.
            is_new = is_complete and not folder.renumbered
            since, held = counters.get(str(folder.id), (1 if is_new else folder.status.uidnext, 0))
            if since >= folder.status.uidnext:
                continue
            shown = store.messages.copies_from(folder, since)
            if size := folder.status.uidnext - since - shown:
                emptied = held > 0 and shown == folder.status.messages
                gaps.append(crowds.Gap(folder.role, size, emptied))
        return gaps
