"""Which folder: counts of the filed mail give evidence, and a fitted mix turns it into odds."""

from mailsorter.learning.filing.model import FilingModel

__all__ = ["FilingModel"]
