"""The real agent on PATH, for a program of the user's that starts and drives it."""
