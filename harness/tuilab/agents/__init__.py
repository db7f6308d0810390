"""One folder for each agent: `agent.toml`, `screen.toml`, and an `adapter.py` for what TOML cannot say."""
