"""Long compiled work in short pieces, so that Ctrl-C is heard and progress can be shown."""

import contextlib
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

_PIECE_SECONDS = 0.025
_QUIET_SECONDS = 1.0

# Called with a description and the share done, which is 1 at the end. Each thread starts with none.
reporter: ContextVar[Callable[[str, float], None] | None] = ContextVar("reporter", default=None)


def growing_sizes(first: int) -> Iterator[int]:
    """Sizes for pieces of work, which grow while the pieces are quick. Do each before asking for the next."""
    size = first
    while True:
        began = time.perf_counter()
        yield size
        seconds = time.perf_counter() - began
        size = max(1, int(size * min(8, 2 * _PIECE_SECONDS / max(seconds, 1e-6))))


def pieces(total: int, first: int, description: str) -> Iterator[range]:
    """Consecutive parts of range(total). Once a second has passed, each is reported."""
    done, began, report, is_shown = 0, time.monotonic(), reporter.get(), False
    with contextlib.ExitStack() as on_exit:
        for size in growing_sizes(first):
            yield range(done, min(done + size, total))
            if (done := done + size) >= total:
                return
            if report and time.monotonic() - began > _QUIET_SECONDS:
                if not is_shown:
                    on_exit.callback(report, description, 1.0)
                is_shown = True
                report(description, done / total)
