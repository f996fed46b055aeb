"""Gather what `tracking` needs to know beyond the one message that it looks at."""

from collections import Counter
from collections.abc import Sequence

from mailsorter.mail.folders import Role
from mailsorter.sorting.work import Work
from mailsorter.text import plural
from mailsorter.tracking import crowds
from mailsorter.tracking.effects import Drag
from mailsorter.tracking.records import SORTED_INTO, Context, Message
from mailsorter.tracking.table import plan

DESTINATIONS = (*SORTED_INTO, Role.KEPT)  # A rule can name any kept folder.


class Surveyor:
    """For the changes of one look. They come in batches, and a crowd may span several."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._moved: Counter[tuple[int, int]] = Counter()  # by the ids of the two folders
        self._importing = False

    def context_of(self, messages: Sequence[Message]) -> Context:
        work, folders = self._work, self._work.store.folders
        last_pass = min(work.store.facts.last_pass, work.now)
        self._importing |= crowds.is_import(messages, last_pass)
        attempts = {one.move.attempt for one in messages if one.move and one.move.attempt}
        context = Context(
            work.now,
            work.unreadable,
            unidentified={
                target.id: max(folders.unidentified(target, history=False, most=1), default=0)
                for target in {attempt.target for attempt in attempts}
            },
            file_when_read=work.account.file_when == "read",
            last_pass=last_pass,
            labels=work.session.has("X-GM-EXT-1"),
            importing=self._importing,
            possible_rescues=crowds.possible_rescues(messages, self._gaps()),
        )
        # Taken one by one they would all be drags. Their number shows which are not.
        routes = ((m, plan(m, context).route) for m in messages if m.place)
        drags = [(m, Drag(*route)) for m, route in routes if route]
        counts = Counter(drag for _, drag in drags)
        one_way = {drag for message, drag in drags if not message.came_from(drag.reached)}
        self._moved.update({(left.id, reached.id): n for (left, reached), n in counts.items()})
        totals = {drag: self._moved[drag.left.id, drag.reached.id] for drag in counts}
        return context._replace(
            tidied={drag for drag, count in totals.items() if count >= crowds.MANY},
            purged={drag for drag in one_way if self._is_purge(drag, totals[drag])},
        )

    def finish(self) -> None:
        """All that the folders have held until now is accounted for."""
        store = self._work.store
        store.facts.doubted_counters = {
            str(folder.id): [folder.status.uidnext, folder.status.messages]
            for folder in store.folders.present(Role.INBOX, *DESTINATIONS)
        }

    def _is_purge(self, drag: Drag, count: int) -> bool:
        if not crowds.may_keep_deleted_mail(*drag):
            return False
        before = self._work.store.messages.purged_into(drag.reached, crowds.SEVERAL)
        is_purge = crowds.is_purge(*drag, count, before)
        if is_purge and not before:
            path = drag.reached.path
            self._work.log(
                f"{plural(count, 'message')} went from {drag.left.path} to {path} as in a purge, "
                f"and taught nothing. If {path} keeps deleted mail, give it the role `trash`."
            )
        return is_purge

    def _gaps(self) -> list[crowds.Gap]:
        store, gaps = self._work.store, []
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
