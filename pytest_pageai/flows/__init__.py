"""Record, replay and repair."""
