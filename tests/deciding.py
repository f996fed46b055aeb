"""The verdict on a message of which only the odds are known."""

from mailsorter.mail.headers import Headers
from mailsorter.mail.kinds import Mail
from mailsorter.policy.case import Case, Policy
from mailsorter.policy.rules import decide


def verdict_on(odds, thresholds):
    return decide(Case(Policy(thresholds), Mail(Headers(b"")), odds=odds))
