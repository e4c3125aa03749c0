"""The kinds of thing that tools come from and run against."""
