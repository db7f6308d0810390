"""Finds cases, plans them, and runs them in workers."""
