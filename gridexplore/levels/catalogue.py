"""The built-in levels, which are the files in the project's levels/ folder."""

from importlib.resources import files
from importlib.resources.abc import Traversable


def builtin_levels() -> dict[str, Traversable]:
    """Each built-in level's file, by name."""
    found = (file for file in files("gridexplore.builtin_levels").iterdir() if file.name.endswith(".toml"))
    return dict(sorted(((file.name.removesuffix(".toml"), file) for file in found), key=lambda item: item[0]))
