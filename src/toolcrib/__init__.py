"""Toolcrib turns APIs and Python functions into tools for LLM agents."""
