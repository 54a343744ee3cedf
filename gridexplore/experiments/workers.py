"""The worker processes of a bench on one machine: which of them gets a task, and when one is replaced."""

import gc
import threading
from collections.abc import Callable
from dataclasses import dataclass

import psutil

from gridexplore.errors import AgentError, StoppedError
from gridexplore.experiments.perform import out_of_time, perform
from gridexplore.experiments.results import Outcome
from gridexplore.experiments.task import Task
from gridexplore.runs.worker.process import POLL_SECONDS, WorkerDiedError, WorkerProcess

_GARBAGE_BYTES = 30_000_000  # a worker collects its garbage whenever it has grown by this much
_LEAK_BYTES = 200_000_000  # and is replaced if it has still grown by this much since its first task


@dataclass(eq=False)
class _Worker:
    process: WorkerProcess
    owner: tuple[str, str] | None  # the bench and the label of the user's agent that it is kept for
    gpu: str | None
    busy: bool = True
    first_bytes: int | None = None  # its memory after its first task


class WorkerPool:
    """Performs each task on the calling thread or in a worker process. Several threads may use it at once.

    A worker is reused, but never for another user's agent. At most one worker exists for each GPU.
    """

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet, self._closed = quiet, False
        self._workers: list[_Worker] = []
        self._changed = threading.Condition()

    def perform(
        self, task: Task, stop: Callable[[], bool] = lambda: False, bench_id: str = ""
    ) -> list[Outcome]:
        """Raises StoppedError once `stop()` is true or the pool is closed.

        Benches that share a pool need different ids, since a user's modules may be edited between them.
        """
        if not task.needs_process:
            return perform(task, lambda: self._closed or stop())
        worker = self._acquire(task, stop, bench_id)
        try:
            outcomes, memory = worker.process.call(_perform_and_collect, task, stop=stop)
            worker.first_bytes = worker.first_bytes or memory
            if worker.owner and memory > worker.first_bytes + _LEAK_BYTES:
                worker.process.close()
            return outcomes
        except AgentError as error:
            failure = str(error)
            if isinstance(error, WorkerDiedError) and error.timed_out and task.settings.time_limit:
                failure = out_of_time(task) + error.traceback
            return [Outcome(seed, failure=failure) for seed in task.seeds]
        finally:
            with self._changed:
                worker.busy = False
                self._changed.notify_all()

    def close_idle(self) -> None:
        with self._changed:
            self._close([worker for worker in self._workers if not worker.busy])

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._close(self._workers)

    def _acquire(self, task: Task, stop: Callable[[], bool], bench_id: str) -> _Worker:
        owner = (bench_id, task.entry.agent.label) if task.entry.agent.runs_user_code else None
        gpus = task.settings.gpus if task.needs_gpu else (None,)
        with self._changed:
            while True:
                if self._closed or stop():
                    raise StoppedError
                taken = {worker.gpu for worker in self._workers if worker.busy} - {None}
                if free := [gpu for gpu in gpus if gpu not in taken]:
                    break
                self._changed.wait(POLL_SECONDS)
            idle = [worker for worker in self._workers if not worker.busy and worker.gpu in free]
            for worker in idle:
                if worker.owner == owner and worker.process.alive:
                    worker.busy = True
                    return worker
            self._close(idle)
            environment = {"CUDA_VISIBLE_DEVICES": free[0]} if free[0] else {}
            process = WorkerProcess(quiet=self._quiet, environment=environment)
            self._workers.append(_Worker(process, owner, free[0]))
            return self._workers[-1]

    def _close(self, workers: list[_Worker]) -> None:
        for worker in workers:
            worker.process.close()
        self._workers = [worker for worker in self._workers if worker not in workers]


# The rest runs in a worker.

_bytes_after_collection = 0


def _perform_and_collect(task: Task) -> tuple[list[Outcome], int]:
    """Give the task's outcomes, and the memory that this process still holds.

    A finished run is often part of a reference cycle, which only the garbage collector frees. Python starts
    it after a number of allocations, whatever their size. A collection after every task would take longer
    than a short run does.
    """
    global _bytes_after_collection
    outcomes, process = perform(task), psutil.Process()
    memory = process.memory_info().rss
    if task.needs_gpu or memory > _bytes_after_collection + _GARBAGE_BYTES:
        gc.collect()
        memory = _bytes_after_collection = process.memory_info().rss
    return outcomes, memory
