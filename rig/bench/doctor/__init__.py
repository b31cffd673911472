"""Finds out why a bench does not work, and says how to mend it."""
