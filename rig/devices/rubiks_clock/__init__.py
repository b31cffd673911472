"""Rubik's Clock: eighteen dials, four pins and four wheels."""
