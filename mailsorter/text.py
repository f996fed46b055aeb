"""Text from mail and servers, made safe to show."""


def printable(text: str) -> str:
    """One line, with control characters spelt out so that no terminal or log obeys them."""
    if text.isprintable():
        return text
    return "".join(map(_visible, text))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _visible(character: str) -> str:
    if character.isprintable() or character == "\N{ZERO WIDTH JOINER}":  # It builds emoji.
        return character
    return " " if character.isspace() else character.encode("unicode_escape").decode()
