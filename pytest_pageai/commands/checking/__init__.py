"""The parts of `pageai check`."""
