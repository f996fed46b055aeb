"""A message's life: its phases, the events that can befall it, and the table that joins them.

No I/O and no clock. Start at `table.py`.
"""
