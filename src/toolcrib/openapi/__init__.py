"""API descriptions to tools, and arguments to requests. Nothing here does I/O."""
