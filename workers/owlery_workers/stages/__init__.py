"""One module per stage. Each `run` returns a line about its success, or raises `Stopped`."""
