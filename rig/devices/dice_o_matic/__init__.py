"""The Dice-O-Matic: a conveyor that rolls dice past a camera."""
