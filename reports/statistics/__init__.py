"""The mathematics, free of files and of runs."""
