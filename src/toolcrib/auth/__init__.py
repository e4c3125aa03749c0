"""Secrets, connected accounts and their tokens."""
