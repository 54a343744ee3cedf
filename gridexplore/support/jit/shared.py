"""Inner loops that are compiled once, and then called by every kernel that needs them.

Inlined, such a loop is optimised again for every caller above it, and again for every user's bonus.
"""

import hashlib
import marshal
from functools import cached_property
from typing import Any


class SharedLoop:
    """Compiled code can call one that is an object's attribute. It must not call other Python functions."""

    def __init__(self, function: Any, arguments: str) -> None:
        """`arguments` are their types, as Numba writes them."""
        self._function, self._arguments = function, arguments

    def __call__(self, *arguments: Any) -> None:
        self._function(*arguments)

    def __deepcopy__(self, memo: object) -> "SharedLoop":
        return self

    @cached_property
    def dispatcher(self) -> Any:
        from gridexplore.support.jit.cache import compile_cached

        digest = hashlib.sha256(marshal.dumps(self._function.__code__, 2)).hexdigest()
        return compile_cached(self._function, f"void({self._arguments})", digest, _nrt=False)
