"""Bytes -> features -> odds -> verdict. Nothing here does I/O or reads a clock."""
