"""The parent's side of a worker process: it sends functions to call, and waits for their results.

A worker is a plain subprocess that talks through its pipes, because neither Textual nor Dask's workers let
`multiprocessing` start one. `serve.py` is the worker's side.
"""

import contextlib
import io
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from gridexplore.errors import AgentError, StoppedError
from gridexplore.runs.worker.lifetime import start_process_tree

T = TypeVar("T")

POLL_SECONDS = 0.1  # how often a thread that is waiting checks whether it should stop
_COMMAND = [sys.executable, "-P", "-c", "from gridexplore.runs.worker.serve import serve; serve()"]
_DEFAULT_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # there may be a worker on every core
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # so that an agent that loops over a set repeats
    "PYTHONBREAKPOINT": "gridexplore.runs.worker.serve.refuse_breakpoint",
}
_NOT_THE_USERS = (str(Path(__file__).parents[2]), "<string>", "<frozen ", "threading.py")


class WorkerDiedError(AgentError):
    """The process ended before it had answered."""

    def __init__(self, status: int, dump: str) -> None:
        """`dump` is what `faulthandler` wrote, if anything. It lists the innermost frame first."""
        frames = [line for line in reversed(dump.splitlines()) if line.startswith('  File "')]
        own = [line for line in frames if not any(name in line for name in _NOT_THE_USERS)]
        self.traceback = "\n".join(["", "Traceback (most recent call last):", *own]) if own else ""
        self.timed_out = "Timeout (" in dump
        cause = f" ({signal.strsignal(-status)})" if status < 0 else ""
        super().__init__(f"crashed: its process ended with status {status}{cause}{self.traceback}")


class WorkerProcess:
    """A Python process that calls functions, one at a time.

    It ends, along with any processes that it started, when it is closed or when this process ends.
    What it prints goes to standard error, or nowhere if it is `quiet`.
    """

    def __init__(self, *, quiet: bool = False, environment: Mapping[str, str] | None = None) -> None:
        self._process, kill = start_process_tree(
            _COMMAND,
            {**_DEFAULT_ENVIRONMENT, **os.environ, **(environment or {})},
            quiet=quiet or sys.__stderr__ is None,
        )
        self._closed = False
        self._kill = weakref.finalize(self, kill)  # runs only once, and at the latest when `self` is dropped
        self._answers: queue.SimpleQueue[tuple[Any, Exception | None]] = queue.SimpleQueue()
        threading.Thread(
            target=_read_answers, args=(self._process, self._answers, self._kill), daemon=True
        ).start()

    @property
    def alive(self) -> bool:
        return self._kill.alive

    def call(
        self, function: Callable[..., T], *arguments: Any, stop: Callable[[], bool] = lambda: False
    ) -> T:
        """Return `function(*arguments)`, as computed in the worker. See `result` for what it may raise."""
        self.submit(function, *arguments)
        return cast(T, self.result(stop))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Start a call without waiting for it. The worker must be able to import the function."""
        request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # the worker has ended, and `result` will say why
            self._process.stdin.write(request)
            self._process.stdin.flush()

    def result(self, stop: Callable[[], bool] = lambda: False) -> Any:
        """Wait for the call that was submitted, and return its value or raise its error.

        Raises WorkerDiedError if the process ends first. Raises StoppedError if it is closed, which
        happens here as soon as `stop()` is true.
        """
        while not self._closed and not stop():
            try:
                value, error = self._answers.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if self._closed:
                break
            if isinstance(error, WorkerDiedError):
                self._answers.put((None, error))  # every later call fails in the same way
            if error:
                raise error
            return value
        self.close()
        raise StoppedError

    def close(self) -> None:
        """Kill the process at once. Any thread may call this, even while another waits for a result."""
        self._closed = True
        self._kill()
        self._process.wait()


def _read_answers(
    process: "subprocess.Popen[bytes]",
    answers: "queue.SimpleQueue[tuple[Any, Exception | None]]",
    kill: Callable[[], object],
) -> None:
    """Queue each answer, and then the process's death.

    Answers are pickles. Anything else on the pipe is the ASCII traceback that a dying worker writes.
    """
    pipe, dump = cast(io.BufferedReader, process.stdout), bytearray()
    with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):  # it died in the middle of an answer
        while first_byte := pipe.peek(1)[:1]:
            if first_byte == pickle.PROTO:
                answers.put(pickle.load(pipe))
            else:
                dump += pipe.read(1)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(1)  # to learn its own exit status, before `kill` gives it another
    kill()
    assert process.stdin
    with contextlib.suppress(OSError):
        process.stdin.close()
    answers.put((None, WorkerDiedError(process.wait(), dump.decode(errors="replace"))))
