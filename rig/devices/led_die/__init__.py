"""The LED die: nine LEDs on three pins."""
