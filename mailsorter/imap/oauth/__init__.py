"""OAuth2: the owner consents once, and from then on tokens are renewed unattended."""

from mailsorter.imap.oauth.tokens import access_token

__all__ = ["access_token"]
