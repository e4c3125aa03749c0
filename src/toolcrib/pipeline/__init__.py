"""The one way through which every call goes, a module a step. `steps.py` has their order."""
