"""Compares two catalogs, and says of each change whether it is safe, breaking or widening. Pure."""
