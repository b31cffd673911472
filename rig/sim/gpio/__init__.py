"""Stand-ins for the GPIO libraries, over one simulated header."""
