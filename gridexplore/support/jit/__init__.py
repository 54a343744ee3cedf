"""Running ordinary Python as machine code, with Numba. The same source also runs as it stands.

A kernel is a function that is compiled together with every function and method that it reaches, so
helpers need no decorator. The package's own compiled code counts no references, which makes a step ten
times as fast. In return it may not allocate: every array that it writes to is made beforehand.

Importing this module does not load Numba.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from gridexplore.support.jit.sources import Sources

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)


def compiled(agent_class: C) -> C:
    """Have an agent's class, and its subclasses, run in the compiled loop.

    `begin_episode`, `act`, `learn` and whatever they call are compiled. They may use the numbers, NumPy
    arrays and random generator that `__init__` stored on `self`. All other methods stay plain Python.
    """
    if not isinstance(agent_class, type):
        raise TypeError("@compiled goes on an agent's class; a bonus or a helper needs no decorator")
    cast(Any, agent_class).runs_compiled = True
    return agent_class


def is_compiled(agent: object) -> bool:
    return getattr(agent, "runs_compiled", False) is True


def specialise(function: F, *arguments: Any) -> F:
    """The function as machine code, for arguments of the same types as these. It releases the GIL."""
    from gridexplore.support.jit.dispatch import machine_code

    return cast(F, machine_code(function, arguments))


def names_used(function: Any) -> set[str]:
    """Every name in a function and in those that it calls, such as the fields that a bonus reads."""
    sources = Sources()
    sources.add(function)
    return sources.names


def kernel(function: F) -> F:
    """Compile a function when it is first called from Python."""

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return specialise(function, *arguments)(*arguments)

    return cast(F, call)
