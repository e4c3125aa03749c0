"""What runs a call: outbound HTTP."""
