"""A terminal game and laboratory for exploration in reinforcement learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gridexplore.agents.bonus_hook import with_weights as with_weights
    from gridexplore.agents.choosing import epsilon_greedy_choice as epsilon_greedy_choice
    from gridexplore.agents.choosing import greedy_choice as greedy_choice
    from gridexplore.agents.choosing import largest as largest
    from gridexplore.agents.stats import Stats as Stats
    from gridexplore.api import bench as bench
    from gridexplore.api import figures as figures
    from gridexplore.api import load as load
    from gridexplore.api import run as run
    from gridexplore.api import solve as solve
    from gridexplore.api import start as start
    from gridexplore.api import watch as watch
    from gridexplore.support.jit import compiled as compiled
    from gridexplore.world.problem import Problem as Problem

_MODULES = {
    "api": ("bench", "figures", "load", "run", "solve", "start", "watch"),
    "agents.bonus_hook": ("with_weights",),
    "agents.choosing": ("epsilon_greedy_choice", "greedy_choice", "largest"),
    "agents.stats": ("Stats",),
    "support.jit": ("compiled",),
    "world.problem": ("Problem",),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Each name loads on first use, so that `gridexplore --help` does not wait for NumPy."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
