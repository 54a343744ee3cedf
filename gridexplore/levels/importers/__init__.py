"""Levels in other people's formats."""
