"""A person at the terminal: `open`, `record`, and the pause at a failure."""
