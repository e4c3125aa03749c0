"""A source and a kind of credential for Toolcrib. pyproject.toml names both in entry points."""
