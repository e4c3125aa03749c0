"""API descriptions to tools, arguments to requests, and replies to data. Nothing here does I/O."""
