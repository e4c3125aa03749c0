"""One event, from its arrival to its delivery."""
