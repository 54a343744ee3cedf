"""A terminal game and laboratory for exploration in reinforcement learning."""
