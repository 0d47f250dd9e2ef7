"""Learning from reward: eligibility traces in the engine, ready-made agents, episodes, and maps of value."""
