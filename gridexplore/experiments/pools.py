"""Where tasks run: on this machine's cores, or on a Dask cluster. Outcomes come back as they end."""

import contextlib
import os
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from gridexplore.errors import InputError
from gridexplore.experiments.child import Child
from gridexplore.experiments.results import Outcome
from gridexplore.experiments.task import StoppedError, Task, perform

Finished = Generator[tuple[Task, list[Outcome]], None, None]

_POLL_SECONDS = 0.1
_on_worker = threading.local()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _needs_process(task: Task) -> bool:
    """Compiled agents release the GIL, so threads do for them, and start at once."""
    return task.entry.agent.runs_user_code or task.entry.agent.config.neural


def run_here(tasks: Sequence[Task], jobs: int, stop: threading.Event, quiet: bool) -> Finished:
    children: dict[int, Child] = {}
    over = threading.Event()

    def work(task: Task) -> list[Outcome]:
        if _needs_process(task) and not over.is_set():
            return children.setdefault(threading.get_ident(), Child(quiet)).perform(task)
        return perform(task, over)

    waiting, running = iter(tasks), dict[Future[list[Outcome]], Task]()
    pool = ThreadPoolExecutor(jobs)
    try:
        while not stop.is_set():
            # Only a few tasks are out at once, so that outcomes cannot pile up in memory.
            running |= {pool.submit(work, task): task for task in islice(waiting, 2 * jobs - len(running))}
            if not running:
                return
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
        raise StoppedError
    finally:
        over.set()
        pool.shutdown(wait=False, cancel_futures=True)
        for child in list(children.values()):
            child.close()


def run_on_cluster(tasks: Sequence[Task], address: str, stop: threading.Event) -> Finished:
    """Tasks carry their levels and agent files. Dask runs again those whose worker dies."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            '--scheduler needs Dask: install the cluster extra, pip install ".[cluster]"'
        ) from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers there ({error})") from None
    with contextlib.closing(client):
        running = {client.submit(_perform_on_worker, _Parcel(task), pure=False): task for task in tasks}
        while running:
            if stop.wait(_POLL_SECONDS / 2):
                raise StoppedError
            for future in [future for future in running if future.done()]:
                task = running.pop(future)
                try:
                    yield task, future.result()
                except KilledWorker:
                    yield (
                        task,
                        [Outcome(seed, failure="crashed: it killed its Dask workers") for seed in task.seeds],
                    )
                future.release()


class _Parcel:
    """Keeps Dask from looking inside a task for work of its own."""

    def __init__(self, task: Task) -> None:
        self.task = task


def _perform_on_worker(parcel: _Parcel) -> list[Outcome]:
    if not _needs_process(parcel.task):
        return perform(parcel.task)
    child: Child = vars(_on_worker).setdefault("child", Child())
    return child.perform(parcel.task)
