"""Agents that keep a table over states and actions."""
