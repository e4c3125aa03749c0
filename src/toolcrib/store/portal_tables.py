"""The tables of people and their sign-ins. A change here needs the same change in a migration."""
