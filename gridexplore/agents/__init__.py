"""The exploration methods, one to a file, and their registry."""
