"""The questions that come after a run, answered from the run folders."""
