"""From a function and its arguments to machine code, which is made once for each version of the code."""

import hashlib
import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

from gridexplore.errors import AgentError
from gridexplore.support.jit.cache import compile_cached
from gridexplore.support.jit.checks import install_checks
from gridexplore.support.jit.failures import compile_error, compiled_crash, numba_cause
from gridexplore.support.jit.layouts import Layout, is_object, shape_of
from gridexplore.support.jit.sources import Sources, is_builtin, is_copy, is_in_package

Entry = Callable[..., Any]

_INLINED = {"forceinline": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
_BUILTIN_OPTIONS = _INLINED | {"_nrt": False, "boundscheck": False}
_USER_OPTIONS = _INLINED | {"_nrt": True, "boundscheck": True}  # it may allocate, and may index wrongly

_lock = threading.RLock()
_by_shape: dict[Hashable, Entry] = {}  # only for the package's own code, which cannot change
_by_digest: dict[str, tuple[Entry, object]] = {}
_registered: set[FunctionType] = set()

install_checks()


def machine_code(function: Any, arguments: tuple[Any, ...]) -> Entry:
    if numba.config.DISABLE_JIT:
        return function  # type: ignore[no-any-return]
    shape = shape_of(arguments)
    if known := _by_shape.get((function, shape)):
        return known
    with _lock:
        entry, has_user_code = _compile(function, arguments)
    if not has_user_code:
        return _by_shape.setdefault((function, shape), entry)

    def checked(*arguments: Any) -> Any:
        """A user's plain methods may have given an attribute another type since the last call."""
        nonlocal entry, shape
        if (now := shape_of(arguments)) != shape:
            with _lock:
                entry, shape = _compile(function, arguments)[0], now
        try:
            return entry(*arguments)
        except AgentError:
            raise
        except Exception as error:
            raise compiled_crash(error) from error

    return checked


def _compile(function: FunctionType, arguments: tuple[Any, ...]) -> tuple[Entry, bool]:
    sources, seen = Sources(), set[int]()
    sources.add(function)
    layouts = {
        place: Layout(argument, seen)
        for place, argument in enumerate(arguments)
        if is_object(argument) and not isinstance(argument, tuple)
    }
    while sum(layout.grow(sources) for layout in layouts.values()):
        pass
    is_agent = any(layout.has_user_class for layout in layouts.values())
    options = partial(_options, is_agent=is_agent)
    salt = sources.digest[:16] if sources.copies else ""
    for copy in sources.copies.values():
        copy.__qualname__ += f"#{salt}"  # or two versions would have one symbol
    signature = tuple(
        layouts[place].numba_type(sources, options, salt) if place in layouts else numba.typeof(argument)
        for place, argument in enumerate(arguments)
    )
    digest = hashlib.sha256(f"{sources.digest} {signature}".encode()).hexdigest()
    if digest not in _by_digest:
        for helper in {*sources.builtin, *sources.copies.values()} - _registered:
            register_jitable(**options(helper))(helper)
            _registered.add(helper)
        _by_digest[digest] = _compile_or_explain(function, signature, digest, sources), sources.opaque
    return _by_digest[digest][0], bool(sources.copies) or is_agent


def _options(function: Any, is_agent: bool) -> Mapping[str, Any]:
    """In a user's agent, dividing by 0 raises as it does in Python. That check would slow a bonus severalfold."""
    if is_builtin(function) and not is_copy(function):
        return _BUILTIN_OPTIONS
    return _USER_OPTIONS | ({"error_model": "python"} if is_agent else {})


class _Failures(event.Listener):  # type: ignore[misc]
    """Numba nests the errors of inner functions in one long text. This hears of each as it happens."""

    def __init__(self) -> None:
        self.heard: list[tuple[CodeType, BaseException]] = []

    def on_start(self, happening: Any) -> None:
        pass

    def on_end(self, happening: Any) -> None:
        dispatcher, error = happening.data["dispatcher"], sys.exception()
        if error and tuple(happening.data["args"]) not in dispatcher.overloads:
            self.heard.append((dispatcher.py_func.__code__, error))


def _compile_or_explain(function: FunctionType, signature: Any, digest: str, sources: Sources) -> Any:
    failures = _Failures()
    try:
        with event.install_listener("numba:compile", failures):
            return compile_cached(function, signature, digest, no_cfunc_wrapper=True).compile(signature)
    except Exception as error:
        users = [original.__code__ for original in sources.copies if not is_in_package(original)]
        if not (users and failures.heard):
            raise
        for code, cause in failures.heard:
            if code in users:
                line = getattr(getattr(cause, "loc", None), "line", None)
                raise compile_error(code, line, numba_cause(cause)) from error
        why = "it returns the wrong type or nothing, or takes other arguments than it is given"
        raise compile_error(users[0], None, f"{why} ({numba_cause(failures.heard[0][1])})") from error
