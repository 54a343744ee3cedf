"""Running a bench's tasks on a Dask cluster: the client's side. `cluster_worker.py` is the workers' side."""

import contextlib
import logging
import math
import pickle
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

from gridexplore.errors import ClusterError, InputError, StoppedError
from gridexplore.experiments.local import Finished
from gridexplore.experiments.results import Outcome
from gridexplore.experiments.task import Task
from gridexplore.support.fingerprint import package_digest

_CONNECT_SECONDS = 10
_COUNT_SECONDS = 1.0  # between counts of the cluster's workers
_POLL_SECONDS = 0.01


def run_on_cluster(
    tasks: Sequence[Task], address: str, stop: threading.Event, show_status: Callable[[str], None]
) -> Finished:
    """Yield each task with its outcomes as it ends. Dask runs a task again if its worker dies.

    `show_status` is given a line while the cluster has no workers, and "" while it has some.
    """
    with _connect(address) as client:
        call_checked, bench_id = _checked_call(), uuid.uuid4().hex
        # A worker that fails in any other way may just be leaving. Each task checks its worker again.
        for answer in client.run(call_checked, None, on_error="return").values():
            _refuse_if_text(answer, address)
        waiting, running = deque(tasks), dict[Any, Task]()
        threads, counted_at = 0, -math.inf
        while waiting or running:
            if client.status != "running":
                raise ConnectionError
            if time.monotonic() > counted_at + _COUNT_SECONDS:
                threads, counted_at = sum(client.nthreads().values()), time.monotonic()
                show_status("" if threads else f"waiting for a Dask worker to join {address}")
            # Each task carries its level, so only a few more are sent than the cluster can work on.
            while waiting and len(running) < 2 * threads + 8:
                task, key = waiting.popleft(), f"gridexplore-{uuid.uuid4().hex}"
                request = pickle.dumps((bench_id, task), pickle.HIGHEST_PROTOCOL)
                running[client.submit(call_checked, request, key=key)] = task
            done = [future for future in running if future.done()]
            if stop.wait(0 if done else _POLL_SECONDS):
                raise StoppedError
            for future in done:
                task = running.pop(future)
                yield task, _outcomes(future, task, address)


@contextlib.contextmanager
def _connect(address: str) -> Iterator[Any]:
    """A Dask client. Closing it cancels its tasks, and losing its scheduler raises ClusterError."""
    try:
        import dask.config
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs Dask: install the cluster extra, pip install ".[cluster]"'
        ) from None
    with contextlib.ExitStack() as cleanup:
        # Dask would log a traceback for each failure that is reported here in one line.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            cleanup.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        cleanup.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}))
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"{address}: no Dask scheduler answers there ({error})") from None
        cleanup.callback(client.close)
        try:
            yield client
        except Exception as error:
            if client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise ClusterError(f"{address}: lost the Dask scheduler before the bench had finished") from None


def _checked_call() -> Callable[[bytes | None], list[Outcome] | str]:
    """The function that Dask workers call, which performs a task unless their gridexplore differs from this one.

    If it differs, the function returns a text that says how. It is a closure so that Dask sends its code,
    and not a name that another release might lack.
    """
    wanted = package_digest()

    def call_checked(request: bytes | None) -> list[Outcome] | str:
        try:
            from gridexplore.support import fingerprint
        except ImportError:
            return "has another release of gridexplore, or none"
        if (found := fingerprint.package_digest()) != wanted:
            return f"has another release of gridexplore (its source hashes to {found}, and this to {wanted})"
        if request is None:
            return []
        from gridexplore.experiments.cluster_worker import perform_request

        return perform_request(request)

    return call_checked


def _refuse_if_text(answer: object, address: str) -> None:
    if isinstance(answer, str):
        raise InputError(f"{address}: a Dask worker {answer}; install the same on all, and restart them")


def _outcomes(future: Any, task: Task, address: str) -> list[Outcome]:
    from distributed import KilledWorker

    try:
        outcomes: list[Outcome] = future.result()
    except KilledWorker:
        return [Outcome(seed, failure="crashed: it killed its Dask workers") for seed in task.seeds]
    _refuse_if_text(outcomes, address)
    return outcomes
