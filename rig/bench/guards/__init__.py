"""What a plan or script holds: a driver, inside the rules that make it safe and proven."""
