"""The server's tables. A change here needs the same change in a migration."""
