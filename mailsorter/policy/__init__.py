"""Odds and what is known of senders -> a verdict. Nothing here does I/O or reads a clock."""
