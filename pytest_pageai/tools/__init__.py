"""The tool catalog. A tool is a typed function."""
