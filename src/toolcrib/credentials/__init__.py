"""What calls carry to an API: secrets, connected accounts and their tokens."""
