"""A sample shop API, and a workspace of tools for it."""
