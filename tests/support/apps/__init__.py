"""Checking the ready apps against what their vendors published. No live service is called."""
