"""The puzzle die: nine bars that make one die."""
