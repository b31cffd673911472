"""Where rolls wait to be dealt: a file, the same file over HTTP, and the spool on the way there."""
