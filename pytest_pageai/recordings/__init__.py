"""The recording format, and where recordings are kept."""
