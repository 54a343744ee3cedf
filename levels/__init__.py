"""The built-in levels, installed as `gridexplore.builtin_levels`."""
