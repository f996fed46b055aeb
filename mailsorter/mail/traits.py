"""What kind of mail a message is, as far as it shows by itself."""

from functools import cached_property

from mailsorter.mail.content import Content
from mailsorter.mail.headers import Headers
from mailsorter.mail.signs import Sign, signs_of


class Traits:
    """Each is worked out only if a rule asks for it."""

    def __init__(self, headers: Headers, content: Content) -> None:
        self._headers, self._content = headers, content

    @cached_property
    def signs(self) -> list[Sign]:
        return signs_of(self._headers, self._content)

    @cached_property
    def urgency(self) -> str | None:
        # Here, because its patterns are slow to compile, and most commands never need them.
        from mailsorter.mail.urgency import urgency_of

        return urgency_of(self._headers, self._content)
