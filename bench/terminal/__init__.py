"""Terminal against its peers, side by side: `python -m bench.terminal`."""
