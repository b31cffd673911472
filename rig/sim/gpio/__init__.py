"""Stand-ins for the libraries that reach GPIO lines and USB devices, over one simulated host."""
