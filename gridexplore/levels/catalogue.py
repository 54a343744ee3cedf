"""The levels that can be loaded by name: the built-in ones, and those in the user's own folder."""

from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from gridexplore.support.files import data_folder

LEVEL_SUFFIXES = (".toml", ".txt", ".csv", ".tsv")


def builtin_files(folder: str = "") -> dict[str, Traversable]:
    """The TOML files in the project's levels/ folder, or in a folder within it, by name."""
    found = files("gridexplore.builtin_levels").joinpath(folder).iterdir()
    named = {file.name.removesuffix(".toml"): file for file in found if file.name.endswith(".toml")}
    return {name: named[name] for name in sorted(named)}


def own_levels_folder() -> Path:
    return data_folder() / "levels"


def own_levels() -> dict[str, Path]:
    paths = sorted(own_levels_folder().glob("*"))
    return {path.stem: path for path in paths if path.suffix.lower() in LEVEL_SUFFIXES}
