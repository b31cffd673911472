"""A printed puzzle die and a caliper, in the hands of a simulated operator."""
