"""One module or folder a command. Each `run` takes a Call and returns a result."""
