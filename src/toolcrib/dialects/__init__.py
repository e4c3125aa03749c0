"""A tool's schema as each model vendor takes it. Pure."""
