"""Working out which attributes of an object compiled code uses, and giving the object a Numba type."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import numba
import numpy as np

from gridexplore.support.jit.objects import create_type, find_type
from gridexplore.support.jit.shared import SharedLoop
from gridexplore.support.jit.sources import Sources, is_in_package, is_library

Options = Callable[[Any], Mapping[str, Any]]  # Numba's, for one function

_NUMBERS = (bool, int, float, np.bool_, np.integer, np.floating)


class Layout:
    """The part of one object that the sources mention by name."""

    def __init__(self, instance: Any, seen: set[int]) -> None:
        self._instance, self._seen = instance, seen
        self._data: dict[str, Any] = {}
        self._parts: dict[str, Layout] = {}
        self._methods: dict[str, Any] = {}
        self._properties: dict[str, Any] = {}
        self._functions: dict[str, Any] = {}  # these take no `self`
        self._refused: dict[str, str] = {}
        self._unused = {name for name in dir(instance) if not name.startswith("__")}
        self._is_frozen = getattr(getattr(instance, "__dataclass_params__", None), "frozen", False)
        if not self._is_frozen:
            seen.add(id(instance))

    @property
    def has_user_class(self) -> bool:
        return not is_in_package(type(self._instance)) or any(p.has_user_class for p in self._parts.values())

    def grow(self, sources: Sources) -> bool:
        """Take in what the sources now mention, which may mention more. False once there is no more."""
        fresh = sorted(self._unused & sources.names)
        self._unused.difference_update(fresh)
        for name in fresh:
            self._take(name, sources)
        return sum(part.grow(sources) for part in self._parts.values()) > 0 or bool(fresh)

    def _take(self, name: str, sources: Sources) -> None:
        declared = inspect.getattr_static(self._instance, name)
        if isinstance(declared, property) and not self._is_frozen:
            self._properties[name] = sources.add(declared.fget)
            return
        value = getattr(self._instance, name, None)
        if inspect.ismethod(value) and value.__self__ is self._instance:
            self._methods[name] = sources.add(value.__func__)
        elif isinstance(value, FunctionType) or hasattr(value, "py_func"):
            self._functions[name] = sources.add(value)
        elif is_data(value) or isinstance(value, SharedLoop):
            self._data[name] = value
        elif id(value) in self._seen:
            self._refused[name] = f"{name} is an object that is also held under another name"
        elif is_object(value):
            self._parts[name] = Layout(value, self._seen)
        else:
            what = "None" if value is None else f"a {type(value).__name__}"
            self._refused[name] = f"{name} is {what}; compiled code can hold numbers, NumPy arrays and `rng`"

    def numba_type(self, sources: Sources, options: Options, salt: str) -> Any:
        """`salt` tells apart the versions of a user's code."""
        fields = {name: _type_of(value) for name, value in self._data.items()}
        fields |= {name: part.numba_type(sources, options, salt) for name, part in self._parts.items()}
        numbers = {name for name, value in self._data.items() if isinstance(value, _NUMBERS)}
        variables = sorted(() if self._is_frozen else numbers & sources.assigned)
        code = [
            (name, function.__module__, function.__qualname__)
            for name, function in (self._methods | self._properties | self._functions).items()
        ]
        layout = repr([list(map(str, fields.items())), variables, code, salt])
        name = f"{type(self._instance).__name__}#{hashlib.sha256(layout.encode()).hexdigest()[:16]}"
        if known := find_type(name):
            return known
        created = create_type(name, fields, variables, dict.fromkeys(self._unused, "") | self._refused)
        for name, function in self._methods.items():
            created.add_method(name, function, options(function))
        for name, function in self._properties.items():
            created.add_property(name, function, options(function))
        for name, function in self._functions.items():
            created.add_method(name, _without_self(function), options(function))
        return created


def _type_of(value: Any) -> Any:
    if isinstance(value, SharedLoop):
        return numba.types.FunctionType(value.dispatcher.nopython_signatures[0])
    return numba.typeof(value)


def is_data(value: Any) -> bool:
    """Whether Numba has a type for it that Python and compiled code can share."""
    if isinstance(value, tuple):
        return all(map(is_data, value))
    if isinstance(value, np.ndarray):
        return type(value) is np.ndarray and not value.dtype.hasobject
    return isinstance(value, (*_NUMBERS, str, np.random.Generator))


def is_object(value: Any) -> bool:
    return hasattr(value, "__dict__") and not is_library(type(value))


def shape_of(value: Any, depth: int = 6) -> Any:
    """Equal for values that get the same Numba type, and far quicker to work out than that type."""
    kind = type(value)
    if kind is np.ndarray:
        flags = value.flags
        return value.dtype, value.ndim, flags.c_contiguous, flags.writeable
    if kind is float or kind is int or kind is bool:
        return kind
    if kind is FunctionType:
        return value
    if isinstance(value, tuple):
        return kind, *[shape_of(item) for item in value]
    if depth and is_object(value):
        return kind, *vars(value), *[shape_of(item, depth - 1) for item in vars(value).values()]
    return kind


def _without_self(function: Any) -> Any:
    def call(owner: Any, *arguments: Any) -> Any:
        return function(*arguments)

    return call
