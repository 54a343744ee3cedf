"""Holding Ctrl-C back until a run is between two steps, so that the run can go on afterwards."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_PATIENCE_SECONDS = 0.5

_deferring: list[bool] = []  # not empty while the main thread is within `deferred_interrupt`


def hears_signals() -> bool:
    """Whether a signal could stop this thread. Within `deferred_interrupt`, it has been seen to already."""
    return not _deferring and threading.current_thread() is threading.main_thread()


@contextlib.contextmanager
def deferred_interrupt(ask_to_stop: Callable[[], object]) -> Iterator[None]:
    """Ctrl-C calls `ask_to_stop`, and is raised when the block ends. A block that hangs is interrupted anyway."""
    timers: list[threading.Timer] = []

    def handle(number: int, frame: FrameType | None) -> None:
        if timers:
            raise KeyboardInterrupt
        timers.append(threading.Timer(_PATIENCE_SECONDS, _interrupt_main_thread))
        timers[0].start()
        ask_to_stop()

    if not hears_signals() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, handle)
    _deferring.append(True)
    try:
        yield
    finally:
        _deferring.clear()
        for timer in timers:
            timer.cancel()
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if timers:
        raise KeyboardInterrupt


def _interrupt_main_thread() -> None:
    """With a real signal, which also ends a sleep."""
    if hasattr(signal, "pthread_kill"):
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)
