"""Sorts the mail in any IMAP account, and learns from what its owner drags between folders."""
