"""Turns a reply into what a model should read: mappings, templates and the cap. Nothing here does I/O."""
