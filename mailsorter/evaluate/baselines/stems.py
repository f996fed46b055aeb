"""A text as stems, without its stop words, in English or Portuguese."""

from collections import Counter
from functools import lru_cache

import snowballstemmer

from mailsorter.evaluate.baselines.textbook import words_in

_ENGLISH = """a about after all also an and any are as at be been but by can could did do does for
    from had has have he her him his how i if in into is it its me my no not of on or our out she so
    than that the their them then there these they this to up us was we were what when which who
    will with would you your"""
_PORTUGUESE = """a ao aos as às com como da das de do dos e é ela elas ele eles em entre era essa
    esse esta está este eu foi há isso já lhe mais mas me meu minha muito na não nas no nos nós o os
    ou para pela pelo por quando que quem são se sem ser seu sua também tem um uma você"""
STOP_WORDS = {"english": set(_ENGLISH.split()), "portuguese": set(_PORTUGUESE.split())}


def frequencies(text: str) -> dict[str, float]:
    """Each stem's count, over the text's highest. Its stop words tell the text's language."""
    words = words_in(text)
    language = max(STOP_WORDS, key=lambda name: sum(word in STOP_WORDS[name] for word in words))
    counts = Counter(_stem(word, language) for word in words if word not in STOP_WORDS[language])
    highest = max(counts.values(), default=1)
    return {stem: count / highest for stem, count in counts.items()}


@lru_cache(maxsize=1 << 17)
def _stem(word: str, language: str) -> str:
    return str(snowballstemmer.stemmer(language).stemWord(word))
