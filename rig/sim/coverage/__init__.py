"""Which of a board's faults its plans catch, and how each moves their values."""
