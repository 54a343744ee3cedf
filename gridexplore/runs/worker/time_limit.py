"""A time limit that ends a worker process, even in compiled code or in a C call that holds the GIL.

The timer is `faulthandler`'s, which runs on a C thread and writes a traceback before it exits. It is paused
while Numba compiles and while a library is imported. Those take seconds, but only in a worker's first run,
so counting them would make a run's fate depend on the number of jobs.
"""

import contextlib
import faulthandler
import sys
import sysconfig
import threading
import time
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from numba.core import event

from gridexplore.runs.worker import serve

_MOST_PAUSED_SECONDS = 300.0  # in one run, so that even an import that hangs is ended
_LIBRARY_FOLDERS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[2])


class _Timer:
    def __init__(self) -> None:
        self._seconds_left = [0.0, 0.0]  # of running, and of being paused
        self._pauses = 0  # imports and compilations nest
        self._since: float | None = None  # when it last started, paused or resumed

    def start(self, seconds: float) -> None:
        self._seconds_left, self._pauses = [min(seconds, 1e6), _MOST_PAUSED_SECONDS], 0
        self._set_alarm()

    def stop(self) -> None:
        self._since = None
        faulthandler.cancel_dump_traceback_later()

    def add_pauses(self, change: int) -> None:
        if self._since is None or threading.current_thread() is not threading.main_thread():
            return
        was_paused = self._pauses > 0
        self._pauses += change
        if was_paused != (self._pauses > 0):
            self._seconds_left[was_paused] -= time.monotonic() - self._since
            self._set_alarm()

    def _set_alarm(self) -> None:
        assert serve.answers_descriptor is not None, "only a worker process may be ended by a time limit"
        self._since = time.monotonic()
        seconds = max(self._seconds_left[self._pauses > 0], 1e-3)
        faulthandler.dump_traceback_later(seconds, exit=True, file=serve.answers_descriptor)


_timer = _Timer()


@contextlib.contextmanager
def exit_after(seconds: float) -> Iterator[None]:
    """End this worker process if the block takes longer. The parent gets a `WorkerDiedError`."""
    if _LibraryFinder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _LibraryFinder)
    _timer.start(seconds)
    try:
        with event.install_listener("numba:compiler_lock", _CompilerListener()):
            yield
    finally:
        _timer.stop()


class _CompilerListener(event.Listener):  # type: ignore[misc]
    def on_start(self, _event: object) -> None:
        _timer.add_pauses(1)

    def on_end(self, _event: object) -> None:
        _timer.add_pauses(-1)


class _LibraryFinder:
    """Finds modules as Python does, and has the installed ones loaded with the timer paused."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and type(spec.loader) is SourceFileLoader and _is_library(Path(spec.loader.path)):
            spec.loader = _LibraryLoader(name, spec.loader.path)
        return spec


class _LibraryLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _timer.add_pauses(1)
        try:
            super().exec_module(module)
        finally:
            _timer.add_pauses(-1)


def _is_library(file: Path) -> bool:
    installed = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return installed or any(map(file.is_relative_to, _LIBRARY_FOLDERS))
