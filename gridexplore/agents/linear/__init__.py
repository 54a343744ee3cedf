"""Agents that generalise through a level's features."""
