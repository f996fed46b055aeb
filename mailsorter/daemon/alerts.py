"""`on_failure`: telling a person that they are needed."""

import logging
import os
import subprocess

from mailsorter.config import Account
from mailsorter.sorting.report import log
from mailsorter.text import printable

TIMEOUT = 60


def alert(account: Account, failure: str) -> None:
    if not account.on_failure:
        return
    details = {"MAILSORTER_ACCOUNT": account.name, "MAILSORTER_ERROR": printable(failure)}
    try:
        code = subprocess.run(
            account.on_failure,
            shell=True,
            cwd=account.config_path.parent,
            env=os.environ | details,
            stdin=subprocess.DEVNULL,
            timeout=TIMEOUT,
        ).returncode
    except (OSError, subprocess.TimeoutExpired) as error:
        log(account, f"on_failure did not finish: {type(error).__name__}", logging.ERROR)
    else:
        if code:
            log(account, f"on_failure exited with {code}", logging.ERROR)
