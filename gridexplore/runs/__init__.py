"""The interaction loop, regret accounting and recording."""
