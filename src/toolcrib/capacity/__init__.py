"""What the callers of one process share: its threads, its memory and its places for requests."""
