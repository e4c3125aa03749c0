"""The built-in kinds of credential. pyproject.toml names each in an entry point."""
