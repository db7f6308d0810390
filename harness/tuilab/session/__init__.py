"""One release of an agent, made ready to start."""
