"""Outbound connections, each held to the address rules."""
