"""Keeping machine code on disk. A cache that is damaged, full or read-only costs only a compile."""

import contextlib
import functools
import hashlib
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from llvmlite import binding

from gridexplore.support.fingerprint import package_digest

_PREFIX = "kernel_"
_MOST_FILES = 600  # two for each kernel; every edit of a user's bonus makes a new one


def compile_cached(function: FunctionType, signature: Any, digest: str, **options: bool) -> Any:
    """A dispatcher that holds the function's machine code for this signature.

    Numba's own key misses edits in other modules, and processes that add to one index at once can mix up
    their entries. So each kernel has an index of its own, named after all that its machine code depends on.
    """
    key = hashlib.sha256(f"{package_digest()} {_target()} {digest}".encode()).hexdigest()[:20]
    dispatcher = _dispatcher(function, key, options)
    with contextlib.suppress(RuntimeError):  # there is nowhere to write
        dispatcher.enable_caching()
    try:
        dispatcher.compile(signature)
    except Exception:  # unpickling a damaged file can raise anything
        if not dispatcher.stats.cache_misses:
            return _replace_damaged(dispatcher, signature, key, options)
        if not dispatcher.signatures:  # it did not compile; otherwise it only could not be saved
            raise
    if dispatcher.stats.cache_misses and dispatcher.stats.cache_path:
        _prune(Path(dispatcher.stats.cache_path))
    return dispatcher


def _replace_damaged(dispatcher: Any, signature: Any, key: str, options: dict[str, bool]) -> Any:
    try:
        dispatcher.recompile()  # this empties the index
        dispatcher.compile(signature)
    except OSError:
        dispatcher = _dispatcher(dispatcher.py_func, key, options)
        dispatcher.compile(signature)
    return dispatcher


def _dispatcher(function: FunctionType, key: str, options: dict[str, bool]) -> Any:
    copy = FunctionType(function.__code__, function.__globals__, function.__name__, function.__defaults__)
    copy.__qualname__ = _PREFIX + key
    return numba.njit(nogil=True, error_model="numpy", **options)(copy)


@functools.cache
def _target() -> str:
    """Machines with unlike processors may share a home folder."""
    host = binding.get_host_cpu_name(), ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list the features of every processor
        host = host[0], binding.get_host_cpu_features().flatten()
    asked_for = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    return repr([binding.get_process_triple(), host, asked_for, numba.__version__])


def _prune(folder: Path) -> None:
    with contextlib.suppress(OSError):
        files = sorted(folder.glob(f"*.{_PREFIX}*.nb[ci]"), key=lambda path: path.stat().st_mtime)
        for path in files[:-_MOST_FILES]:
            path.unlink()
