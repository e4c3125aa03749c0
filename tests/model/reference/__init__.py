"""What Toolcrib promises, as plain data and functions. Nothing here imports Toolcrib."""
