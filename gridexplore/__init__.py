"""A terminal game and laboratory for exploration in reinforcement learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gridexplore.api import bench, figures, load, run, solve, start

__all__ = ["bench", "figures", "load", "run", "solve", "start"]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that `gridexplore --help` does not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("gridexplore.api"), name)
