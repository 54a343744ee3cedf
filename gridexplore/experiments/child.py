"""A process that performs tasks, so that an agent that hangs or kills its process spoils no other run.

It is a plain subprocess that talks through its pipes: neither Textual nor Dask's workers let
`multiprocessing` start one.
"""

import contextlib
import dataclasses
import faulthandler
import os
import pickle
import queue
import random
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO

import numpy as np

from gridexplore.errors import InputError
from gridexplore.experiments.results import Outcome
from gridexplore.experiments.task import Task, perform

_PACKAGE = str(Path(__file__).parents[1])


class Child:
    """It starts on first use, and again after it has died or served another user's agent."""

    def __init__(self, quiet: bool = False) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._quiet = quiet
        self._serves: str | None = None

    def perform(self, task: Task) -> list[Outcome]:
        agent = task.entry.agent
        if (serves := agent.label if agent.runs_user_code else None) != self._serves:
            self.close()
        self._serves = serves
        process = self._process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        with tempfile.TemporaryDirectory() as folder:
            last_words = Path(folder, "traceback")
            last_words.touch()
            try:
                pickle.dump((task, last_words), process.stdin)
                process.stdin.flush()
                answer: list[Outcome] | InputError = pickle.load(process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                failure = _cause_of_death(process.wait(), last_words.read_text(errors="replace"), task)
                self.close()
                return [Outcome(seed, failure=failure) for seed in task.seeds]
        if isinstance(answer, InputError):
            raise answer
        return answer

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                # With its whole group, in case the agent started processes of its own.
                os.killpg(process.pid, signal.SIGKILL) if sys.platform != "win32" else process.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if self._quiet else None,
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0", **os.environ},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )


def _cause_of_death(status: int, dump: str, task: Task) -> str:
    """faulthandler lists each thread's frames, the latest first. Only the agent's own are kept."""
    frames = [line for line in dump.splitlines() if line.startswith('  File "')]
    own = [line for line in frames if not any(ours in line for ours in (_PACKAGE, "runpy", "threading.py"))]
    if dump.startswith("Timeout"):
        cause = f"ran out of time: the limit is {task.settings.time_limit:g} s"
    else:
        cause = f"crashed: its process ended with status {status}"
    return "\n".join([cause, *(["Traceback (most recent call last):", *reversed(own)] if own else [])])


def _serve() -> None:
    """The pipes move aside, so that an agent's `print` goes to standard error and its `input` gets nothing."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform != "win32":  # a fork that kept the pipe open would hide this process's death
        os.register_at_fork(after_in_child=lambda: os.dup2(0, answers.fileno()))
    inbox: queue.Queue[tuple[Task, Path]] = queue.Queue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        task, last_words = inbox.get()
        with last_words.open("w") as file:
            answer = _perform_watched(task, file)
        sys.stdout.flush()
        pickle.dump(answer, answers)
        answers.flush()


def _listen(requests: IO[bytes], inbox: "queue.Queue[tuple[Task, Path]]") -> None:
    """The pipe closes when the parent dies, however it dies, and then so does this process."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(1)


def _perform_watched(task: Task, last_words: IO[str]) -> list[Outcome] | InputError:
    faulthandler.enable(last_words)
    try:
        if task.entry.agent.runs_user_code:
            # An agent should use its `rng`. One that does not still gives the same result whatever --jobs is.
            random.seed(task.seeds[0])
            np.random.seed(task.seeds[0] % 2**32)
            if limit := task.settings.time_limit:
                level = task.entry.level  # loading the solver's kernels is not the agent's time
                level.solution.shortfall(np.zeros((level.world.states, level.world.actions)))
                faulthandler.dump_traceback_later(min(limit, 1e8), exit=True, file=last_words)
                task = task._replace(settings=dataclasses.replace(task.settings, time_limit=None))
        return perform(task)
    except InputError as error:
        return error
    finally:
        faulthandler.cancel_dump_traceback_later()
        faulthandler.disable()


if __name__ == "__main__":
    _serve()
