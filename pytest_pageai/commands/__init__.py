"""The subcommands of `pageai`, one to a module."""
