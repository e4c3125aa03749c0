"""A workspace's own Python: loading it, reading its signatures and running it."""
