"""The devices under test: how to stimulate each, and what its signals mean."""
