"""Running a bench's tasks on this machine, as many at once as its cores and its memory allow."""

import math
import threading
from collections import deque
from collections.abc import Collection, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from gridexplore.errors import StoppedError
from gridexplore.experiments.results import Outcome
from gridexplore.experiments.task import Task
from gridexplore.experiments.workers import WorkerPool
from gridexplore.runs.worker.process import POLL_SECONDS
from gridexplore.support.machine import available_memory, usable_cores

Finished = Generator[tuple[Task, list[Outcome]], None, None]

_MEMORY_SHARE = 0.8  # of what is available, since a task's needs are only estimated


def run_here(tasks: Sequence[Task], jobs: int | None, stop: threading.Event, quiet: bool) -> Finished:
    """Yield each task with its outcomes as it ends. If `jobs` is given, it is obeyed whatever the memory."""
    memory = math.inf if jobs else _MEMORY_SHARE * available_memory()
    jobs = jobs or usable_cores()
    # The GPU's tasks have a queue of their own, so that the cores do not wait behind them.
    queues = [deque(task for task in tasks if task.needs_gpu == on_gpu) for on_gpu in (True, False)]
    running: dict[Future[list[Outcome]], Task] = {}
    threads, workers = ThreadPoolExecutor(jobs), WorkerPool(quiet=quiet)
    try:
        while running or any(queues):
            if stop.is_set():
                raise StoppedError
            done = [
                (running.pop(future), future) for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done
            ]
            if not any(queue[0].needs_process for queue in queues if queue):
                workers.close_idle()
            for queue in queues:
                while queue and len(running) < jobs and _has_room(queue[0], running.values(), memory):
                    task = queue.popleft()
                    running[threads.submit(workers.perform, task)] = task
            for task, future in done:
                yield task, future.result()
    finally:
        workers.close()
        threads.shutdown(wait=False, cancel_futures=True)


def _has_room(task: Task, running: Collection[Task], memory: float) -> bool:
    if task.needs_gpu and sum(other.needs_gpu for other in running) >= len(task.settings.gpus):
        return False
    return not running or sum(each.memory_bytes() for each in (task, *running)) <= memory
