"""A fair die of any shape, in the hands of a simulated operator."""
