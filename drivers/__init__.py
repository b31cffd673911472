"""Instruments: their roles, their links to the host, and one file for each family."""
