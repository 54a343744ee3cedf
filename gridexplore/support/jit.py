"""Numba, set up so that one source runs both compiled and as plain Python.

Compiled code counts no references, which halves the cost of a step. In return it may not allocate:
every array that a kernel writes to is made beforehand, in Python.
"""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload_method, register_jitable

from gridexplore.support.inlining import InliningCompiler
from gridexplore.support.quick_cache import QuickCache

F = TypeVar("F", bound=Callable[..., Any])

_INLINED = {
    "error_model": "numpy",
    "_nrt": False,
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": InliningCompiler,
}
_methods: set[str] = set()


def jitable(function: F) -> F:
    """A plain function that compiled code may also call."""
    return cast(F, register_jitable(**_INLINED)(function))


def kernel(function: F, variant: str = "") -> F:
    """A function that is compiled on first use, cached on disk, and runs without the GIL.

    Numba's cache misses edits in other modules, and mixes up the signatures that racing processes add
    to one index. So each variant has an index of its own, named after the sources that it may contain.
    """
    assert isinstance(function, FunctionType)
    copy = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__)
    copy.__qualname__ = f"{function.__name__}_{variant}_{_sources_digest()}"
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy")(copy)
    with contextlib.suppress(RuntimeError):  # nowhere to write
        dispatcher._cache = QuickCache(copy)
    return cast(F, dispatcher)


def typed_once(compiled: F) -> F:
    """A kernel that is always given the same types, and so need not have them worked out at every call.

    For tuples that hold a random generator, that work would take longer than ten thousand pulls.
    """
    entry: Any = None if hasattr(compiled, "compile") else compiled

    def call(*arguments: Any) -> Any:
        nonlocal entry
        entry = entry or cast(Any, compiled).compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return cast(F, call)


def method(function: F) -> F:
    """A method of a NamedTuple that compiled code may also call. No tuple may have a field of its name."""
    name = function.__name__

    def choose(owner: Any, *arguments: Any) -> Any:
        return getattr(owner.instance_class, name)

    if name not in _methods:
        _methods.add(name)
        choose.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        overload_method(numba.types.BaseNamedTuple, name, jit_options=_INLINED, strict=False)(choose)
    return function


@functools.cache
def _sources_digest() -> str:
    package = Path(__file__).parents[1]
    sources = (path.read_bytes() for path in sorted(package.rglob("*.py")))
    # A kernel's code lies in files that import this module, and its tuples are defined beside it or here.
    relevant = [
        source for source in sources if b"gridexplore.support.jit" in source or b"class Dynamics" in source
    ]
    return hashlib.sha256(b"".join(relevant)).hexdigest()[:12]
