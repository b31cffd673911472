"""The `rig` command, a module for each subcommand."""
