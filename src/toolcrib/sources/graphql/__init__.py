"""GraphQL APIs as a source of tools."""
