"""HTTP APIs: imported from a description, written by hand, or pasted as a curl command."""
