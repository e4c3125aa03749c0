"""Layer 0: tools written as a user's are, and offered only where an agent lists them or a tool extends them."""
