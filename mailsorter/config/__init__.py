"""A YAML file -> frozen, validated settings."""

from mailsorter.config.loading import load
from mailsorter.config.passwords import read_password
from mailsorter.config.places import find
from mailsorter.config.settings import Account, Config, OAuth2
from mailsorter.mail.folders import matches

__all__ = ["Account", "Config", "OAuth2", "find", "load", "matches", "read_password"]
