"""Taught one corpus alone, what does it make of good mail that is nothing like that corpus?

    python -m benchmarks.foreign_mail TAUGHT OTHER...

Besides the good mail of the other corpora, it judges made-up urgent mail, and text in other
languages from the message catalogues that are installed.
"""

import gettext
import random
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from benchmarks.lopsided import first_run, lessons_of, outcomes
from mailsorter.cli.output import say_table
from mailsorter.learning.features import extract_many
from mailsorter.mail.files import read_corpus
from mailsorter.policy.verdict import Outcome
from tests.urgent import URGENT, Urgent

LANGUAGES = ("de", "es", "fr", "it", "ja", "ko", "pt_BR", "ru", "tr", "zh_CN", "zh_TW")
EACH_LANGUAGE = 100


def sentences_in(language):
    found = []
    for path in sorted(Path("/usr/share/locale", language).glob("LC_MESSAGES/*.mo")):
        with path.open("rb") as file, suppress(UnicodeError, IndexError):  # a broken catalogue
            catalogue = gettext.GNUTranslations(file)._catalog
            found += [text for source, text in catalogue.items() if len(source) > 70]
    return [" ".join(text.split()) for text in found if "%" not in text and "--" not in text]


def mail_in(language):
    chance, sentences = random.Random(0), sentences_in(language)
    for number in range(EACH_LANGUAGE if sentences else 0):
        subject, *lines = chance.choices(sentences, k=chance.choice([4, 10, 30]))
        sender = f"Li <li@firm{number}.example>"
        yield Urgent(language, "text", sender, subject[:30], "\n".join(lines)).raw()


def main(taught, others):
    models, groups = first_run(lessons_of(taught)), defaultdict(list)
    for corpus in others:
        for folder, raw in read_corpus(corpus, sys.maxsize):
            if folder != "Junk":
                groups[f"{corpus.name} {folder}"].append(raw)
    groups["urgent"] = [one.raw() for one in URGENT]
    groups |= {language: mail for language in LANGUAGES if (mail := list(mail_in(language)))}
    rows = []
    for name, mail in groups.items():
        found = Counter(outcomes(models, extract_many(mail)))
        shares = (found[outcome] / len(mail) for outcome in (Outcome.SPAM, Outcome.UNKNOWN))
        rows.append([name, len(mail), *(f"{share:.1%}" for share in shares)])
    say_table(["good mail", "messages", "junked", "unknown"], rows)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
