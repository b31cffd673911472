"""The instruments as a whole: the bench file, the roles, and the safe state."""
