"""Looks into a bank's file, past the code under test."""

import sqlite3
from contextlib import closing


def banked_in(path):
    """Every roll that was banked, dealt or not, in order."""
    with closing(sqlite3.connect(path)) as db:
        blocks = db.execute("SELECT rolls FROM blocks ORDER BY number")
        return [int(roll) for (rolls,) in blocks for roll in rolls]
