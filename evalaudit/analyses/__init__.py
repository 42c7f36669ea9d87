"""One module a command, and what they share. This is the Python API."""
