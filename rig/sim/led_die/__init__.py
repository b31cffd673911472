"""The LED die as a circuit and a controller."""
