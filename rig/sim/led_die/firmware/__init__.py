"""Real firmware, running in simavr, in place of the model of the die's controller."""
