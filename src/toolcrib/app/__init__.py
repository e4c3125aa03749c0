"""One function for each thing that a principal can do. It asks `policy`, makes the change and audits it."""
