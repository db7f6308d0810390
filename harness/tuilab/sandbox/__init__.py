"""Folders, an environment and processes that nothing outlives."""
