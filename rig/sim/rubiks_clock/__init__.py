"""Rubik's Clock as a train of gears, in the hands of a simulated operator."""
