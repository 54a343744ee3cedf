"""Kinds of level that draw themselves from a seed."""
