"""Visible text -> features -> odds. Nothing here does I/O or reads a clock."""
