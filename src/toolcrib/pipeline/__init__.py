"""The one way through which every call goes, a module for each step. `pipeline.py` has their order."""
