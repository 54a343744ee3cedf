"""Agents for levels whose episodes are one pull. Each keeps one table per context."""
