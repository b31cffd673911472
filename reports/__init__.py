"""Limits, verdicts, the record of a run, and everything that is made from it."""
