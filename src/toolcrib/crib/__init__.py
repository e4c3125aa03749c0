"""The Python surface: `AsyncToolcrib`, and the blocking `Toolcrib` in front of it."""
