"""SQL databases as a source of tools."""
