"""Publishing: numbering versions, storing catalogs, and loading them again."""
