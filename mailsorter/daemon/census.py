"""Which accounts `run` is to work on. With `accounts_command`, that keeps changing."""

import logging
import threading
from dataclasses import replace

from mailsorter.actions.roster import Roster, Users, users_of
from mailsorter.config import Config
from mailsorter.daemon.alerts import alert
from mailsorter.errors import StoreError

logger = logging.getLogger("mailsorter")


class Census:
    def __init__(self, *, only: str | None, dry_run: bool) -> None:
        """A run for `only` one account, or a dry one, leaves the roster as it is."""
        self._only, self._roster = only, None if only or dry_run else Roster()
        self._troubles: list[str] = []
        self._busy = threading.Lock()  # A reload can come during a scheduled run.

    def take(self, config: Config) -> Users:
        with self._busy:
            users = users_of(config)
            troubles = [*users.complaints]
            if users.failure:
                troubles.append(f"{users.failure} No account is added or removed until it works.")
            try:
                if self._roster and self._roster.update(config, users) and config.template:
                    alert(replace(config.template, name="accounts_command"), troubles[-1])
            except (OSError, StoreError) as error:
                troubles.append(f"cannot keep the list of users: {error}")
            self._log_what_is_new(troubles)
        return users.only(self._only, config)

    def _log_what_is_new(self, troubles: list[str]) -> None:
        old = set(self._troubles)
        for trouble in troubles:
            if trouble not in old:
                logger.error("%s", trouble)
        self._troubles = troubles
