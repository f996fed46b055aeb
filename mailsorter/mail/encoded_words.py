"""The text of a header."""

from mailsorter.mail.decoding import decoded_header as decoded

__all__ = ["decoded"]
