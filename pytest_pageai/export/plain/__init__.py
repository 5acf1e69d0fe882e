"""Helpers that are copied into an exported file, each only where it is used. They are never imported at run time."""
