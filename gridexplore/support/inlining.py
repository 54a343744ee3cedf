"""Compiling the functions that only ever run inlined into a kernel.

Numba optimises each function with all that it calls, and turns the whole into machine code. So the work on
an inner loop is done again for every level of calls above it. Leaving it all to the kernel halves a planner's
compile time and costs no speed. Numba has no option for this, so its version is bounded in pyproject.toml.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class InliningCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing_context: Any, target_context: Any, library: None, *settings: Any) -> None:
        unfinished = _UnfinishedLibrary(target_context.codegen(), "inlined")
        super().__init__(typing_context, target_context, unfinished, *settings)


class _UnfinishedLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is linked into its callers as it stands, and is never loaded by itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> "_NothingLoaded":
        return _NothingLoaded()


class _NothingLoaded:
    def set_env(self, name: str, environment: object) -> None:
        """Numba would point the loaded code at its Python objects."""
