"""Replays, measures and baselines. They run `learning` and `policy`, and copy neither."""
