"""One folder for each agent, with `adapter.py` and `screen.toml`. No other code names an agent."""
