"""Finding all the Python that a kernel is made of, so that it can be compiled and its cache can be keyed.

Numba fixes the values of globals when it compiles. So the key for a user's function covers its code, the
functions that it calls, and the value of every global that they read, in whichever module.
"""

import dis
import functools
import hashlib
import marshal
import pickle
import random
import sys
import uuid
from collections.abc import Iterator
from itertools import pairwise
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from gridexplore.support.jit.failures import compile_error

_LIBRARIES = {*sys.stdlib_module_names, "numba", "numpy", "scipy", "torch"} - {"__main__"}
_DATA = (bool, int, float, complex, str, bytes, type(None), np.generic, np.ndarray, np.dtype)
_THIS_PROCESS = uuid.uuid4().hex


class Usage(NamedTuple):
    """What one function's code mentions."""

    names: frozenset[str]
    globals: tuple[str, ...]
    assigned: frozenset[str]  # attributes
    before_random: frozenset[str]  # the globals g in any `g.random`


class Sources:
    """The functions that some code reaches."""

    def __init__(self) -> None:
        self.names: set[str] = set()  # that any of them mentions
        self.assigned: set[str] = set()  # attributes that any of them sets
        self.builtin: dict[FunctionType, None] = {}  # the package's own, which cannot change as it runs
        self.copies: dict[FunctionType, FunctionType] = {}  # of the others, by their originals
        self.opaque: list[Any] = []  # values known only by their addresses, which must stay alive
        self._hash = hashlib.sha256()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def add(self, value: Any) -> Any:
        """Follow a global or an attribute, and give what compiled code should use in its place."""
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            value = value.py_func  # its own cache might be stale
        if isinstance(value, FunctionType) and not is_library(value):
            return self._add_builtin(value) if is_builtin(value) else self._copy(value)
        self._hash.update(self._describe(value))
        return value

    def _add_builtin(self, function: FunctionType) -> FunctionType:
        self._hash.update(function.__qualname__.encode())
        if function not in self.builtin:
            self.builtin[function] = None
            for name in self._note(function).globals:
                if isinstance(helper := function.__globals__.get(name), FunctionType) and is_builtin(helper):
                    self._add_builtin(helper)
        return function

    def _copy(self, function: FunctionType) -> FunctionType:
        """The copy has globals of its own, so it keeps nothing else of the user's module alive."""
        if function in self.copies:
            self._hash.update(str(list(self.copies).index(function)).encode())
            return self.copies[function]
        code, cells = function.__code__, tuple(CellType() for _ in function.__closure__ or ())
        scope: dict[str, Any] = {"__name__": __name__}  # loading cached code imports the module named here
        copy = self.copies[function] = FunctionType(code, scope, None, function.__defaults__, cells)
        copy.__kwdefaults__, usage = function.__kwdefaults__, self._note(function)
        self._hash.update(self._describe((copy.__defaults__, *(copy.__kwdefaults__ or {}).values())))

        def follow(name: str, value: Any) -> Any:
            if _is_global_generator(value.random if value is np and name in usage.before_random else value):
                cause = "compiled code cannot seed a global generator; an agent can draw from `rng`"
                raise compile_error(code, _line_of(code, name), cause)
            self._hash.update(name.encode())
            return self._follow_module(value, usage.names, ())

        for name in usage.globals:
            if name in function.__globals__:
                scope[name] = follow(name, function.__globals__[name])
        for name, cell, original in zip(code.co_freevars, cells, function.__closure__ or (), strict=True):
            cell.cell_contents = follow(name, original.cell_contents)
        return copy

    def _follow_module(self, value: Any, names: frozenset[str], within: tuple[ModuleType, ...]) -> Any:
        """A user's module is replaced by one that holds only the names in use."""
        if not isinstance(value, ModuleType) or is_library(value) or value in within:
            return self.add(value)
        module = ModuleType(value.__name__)
        for name in sorted(names):
            if hasattr(value, name):
                self._hash.update(name.encode())
                setattr(module, name, self._follow_module(getattr(value, name), names, (*within, value)))
        return module

    def _note(self, function: FunctionType) -> Usage:
        self._hash.update(marshal.dumps(function.__code__, 2))  # later formats depend on reference counts
        usage = _usage(function.__code__)
        self.names |= usage.names
        self.assigned |= usage.assigned
        return usage

    def _describe(self, value: Any) -> bytes:
        if isinstance(value, tuple):
            return repr([getattr(value, "_fields", ()), *map(self._describe, value)]).encode()
        if isinstance(value, _DATA) and not getattr(getattr(value, "dtype", None), "hasobject", False):
            return pickle.dumps(value)
        if isinstance(value, type) and issubclass(value, tuple):
            return self._describe((getattr(value, "_fields", ()), value.__new__.__defaults__))
        name = getattr(value, "__name__", None)
        if name and (is_library(value) or is_in_package(value)):
            return f"{getattr(value, '__module__', '')}.{name}".encode()
        self.opaque.append(value)
        return f"{_THIS_PROCESS} {id(value)}".encode()


def is_library(value: Any) -> bool:
    return _package_of(value) in _LIBRARIES or isinstance(value, np.ufunc)


def is_copy(function: Any) -> bool:
    """Whether `Sources` made it from a user's function."""
    return bool(function.__module__ == __name__)


def is_in_package(value: Any) -> bool:
    return _package_of(value) == "gridexplore"


def is_builtin(value: Any) -> bool:
    return is_in_package(value) and not getattr(value, "__closure__", None)


def _package_of(value: Any) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return (module or "").partition(".")[0]


def _is_global_generator(value: Any) -> bool:
    owner = getattr(value, "__self__", None)
    return value is random or value is np.random or isinstance(owner, random.Random | np.random.RandomState)


@functools.lru_cache(1024)
def _usage(code: CodeType) -> Usage:
    instructions = list(_instructions(code))
    return Usage(
        frozenset(each.argval for each in instructions if _names_something(each)),
        tuple(sorted({each.argval for each in instructions if each.opname == "LOAD_GLOBAL"})),
        frozenset(each.argval for each in instructions if each.opname == "STORE_ATTR"),
        frozenset(
            first.argval
            for first, second in pairwise(instructions)
            if second.argval == "random" and isinstance(first.argval, str)
        ),
    )


def _names_something(instruction: dis.Instruction) -> bool:
    """A string may be a name too, as in `getattr(s, "mean")`."""
    is_text = instruction.opcode in dis.hasconst and isinstance(instruction.argval, str)
    return instruction.opcode in dis.hasname or is_text


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _line_of(code: CodeType, name: str) -> int | None:
    """The line of `name.random` if there is one, or else of the name's first use."""
    uses = [pair for pair in pairwise(_instructions(code)) if isinstance(pair[0].argval, str)]
    use, _ = min(uses, key=lambda pair: (pair[0].argval != name, pair[1].argval != "random"))
    return use.positions.lineno if use.positions else None
