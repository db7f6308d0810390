"""Follows the agents in a tmux that is not ours. It only reads."""
