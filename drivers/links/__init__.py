"""The way to an instrument: a port that moves bytes, and a link that can be trusted."""
