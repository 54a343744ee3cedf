"""Kinds of level that are generated at random from a seed."""
