"""Tries Braid on a new machine, in a few minutes, and leaves one folder of results."""
