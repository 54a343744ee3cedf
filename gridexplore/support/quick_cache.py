"""Loading compiled kernels from disk without loading the compiler.

Before it reads its cache, Numba imports all that it knows how to compile, which takes a quarter of a small
bench's time. Finished machine code needs only the runtime, and a miss still imports the rest.
"""

from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class QuickCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)
