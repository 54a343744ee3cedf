"""What a Dask worker does with a bench's task. `cluster.py` is the client's side."""

import dataclasses
import functools
import pickle
import threading

from distributed import Reschedule, get_worker

from gridexplore.errors import StoppedError
from gridexplore.experiments.hardware import find_hardware
from gridexplore.experiments.results import Outcome
from gridexplore.experiments.workers import WorkerPool

_IDLE_SECONDS = 3.0  # nothing tells a Dask worker that a bench is over, so unused processes are closed

_pool = WorkerPool()
_hardware = functools.cache(find_hardware)
_lock = threading.Lock()
_idle_timer: threading.Timer | None = None


def perform_request(request: bytes) -> list[Outcome]:
    bench_id, task = pickle.loads(request)
    if task.entry.agent.config.neural:
        with _lock:
            device, gpus = _hardware(task.settings.device)
        task = task._replace(settings=dataclasses.replace(task.settings, device=device.name, gpus=gpus))
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]

    def unwanted() -> bool:
        """Dask cannot interrupt a task. It only marks it, once the client has cancelled it or has gone."""
        return state.state == "cancelled" or worker.status.name in ("closing", "closed", "failed")

    try:
        return _pool.perform(task, unwanted, bench_id)
    except StoppedError:
        raise Reschedule from None  # so that it runs elsewhere if it is this worker that is closing
    finally:
        _restart_idle_timer()


def _restart_idle_timer() -> None:
    global _idle_timer
    with _lock:
        if _idle_timer:
            _idle_timer.cancel()
        _idle_timer = threading.Timer(_IDLE_SECONDS, _pool.close_idle)
        _idle_timer.daemon = True
        _idle_timer.start()
