"""Plumbing that every other package uses: Numba, files, options, tables, limits and random streams."""
