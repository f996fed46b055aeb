"""The only code that speaks IMAP."""
