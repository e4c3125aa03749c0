"""A Toolcrib server, seen from a client."""
