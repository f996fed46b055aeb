"""How much of a page is parsed, since the parser sets no bound on its own memory.

Crafted markup makes it take 2 kB for a tag, 300 bytes for an attribute and 40 for a character.
"""

import re
from itertools import islice

TAG_LIMIT = 30_000  # No real page had 3,000.
GAP_LIMIT = 200_000  # Each attribute follows a gap.
LENGTH_LIMIT = 1_500_000  # characters, once long runs are shortened
RUN_END = 100_000  # characters that are kept at each end of a long run between two tags

_GAP = re.compile(r"""[\s/"']+""")


def within_limits(markup: str, share: float) -> str:
    """The page, cut down if it needs more than its `share` of the limits."""
    most_tags, most_gaps = int(share * TAG_LIMIT), int(share * GAP_LIMIT)
    if len(markup) > most_tags and markup.count("<") > most_tags:
        markup = "<".join(markup.split("<", most_tags)[:-1])
    if len(markup) > LENGTH_LIMIT:
        markup = "<".join(map(_without_middle, markup.split("<")))[:LENGTH_LIMIT]
    if len(markup) > 2 * most_gaps:
        excess = next(islice(_GAP.finditer(markup), most_gaps, None), None)
        return markup[: excess.start()] if excess else markup
    return markup


def _without_middle(run: str) -> str:
    """Such as an embedded picture. Its end is kept, since that closes an attribute or a comment."""
    return run if len(run) <= 2 * RUN_END else run[:RUN_END] + run[-RUN_END:]
