"""Code mode: runs the Python that a model wrote in a sandbox, and makes the calls that it asks for."""
