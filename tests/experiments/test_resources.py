"""A bench's memory, and its use of cores and GPUs."""

import os
import threading
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import gridexplore
from gridexplore.experiments import workers
from gridexplore.experiments.results import Outcome
from gridexplore.support import limits, machine

REPORTER = """import atexit, os, numpy, psutil
TABLE = numpy.ones({table_bytes} // 8)
class Agent:
    def __init__(self, problem, rng):
        {keep}
        with open(f"{{os.getpid()}}.rss", "a") as file:
            print(psutil.Process().memory_info().rss, file=file)
    def act(self, step, state):
        return 0
    def learn(self, *transition):
        pass
"""


@pytest.mark.parametrize(
    ("keep", "most_growth", "processes"), [("pass", 150e6, 1), ("atexit.register(self.learn)", 350e6, 2)]
)
def test_memory_does_not_grow_with_seeds(cli, write, keep, most_growth, processes):
    """The first agent's table is garbage after each run. The second agent's can never be freed."""
    write("a.py", REPORTER.format(table_bytes=75_000_000, keep=keep))
    assert cli("bench -l two-arms -a a.py::Agent --episodes 1 --seeds 8 --jobs 1").status == 0
    by_process = [list(map(int, path.read_bytes().split())) for path in Path().glob("*.rss")]
    assert max(map(max, by_process)) - min(map(min, by_process)) < most_growth
    assert len(by_process) == processes


@pytest.mark.parametrize(
    "level", ["maze:size=41,horizon=2000,slip=0.1", "linear-mdp:states=200,dimensions=2"]
)
def test_memory_does_not_grow_with_levels(level):
    def peak_bytes(count):
        tracemalloc.start()
        try:
            labels = [f"{level},seed={seed}" for seed in range(count)]
            gridexplore.bench(labels, "random", episodes=1, seeds=1, jobs=1, out=f"out{count}")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    gridexplore.bench("lake", "random", episodes=1, seeds=1)  # loads the kernels
    assert peak_bytes(5) < 1.5 * peak_bytes(2)


@pytest.fixture
def processes(monkeypatch):
    """The worker processes that a bench starts on four cores. They are fakes, which only note their tasks."""
    started = []

    class FakeProcess:
        alive = True

        def __init__(self, quiet, environment):
            self.gpu, self.tasks = environment.get("CUDA_VISIBLE_DEVICES"), []
            started.append(self)

        def call(self, function, task, stop):
            self.tasks.append(task)
            threading.Event().wait(0.05)  # long enough for others to start, if they may
            return [Outcome(seed, failure="not run") for seed in task.seeds], 1

        def close(self):
            self.alive = False

    monkeypatch.setattr(workers, "WorkerProcess", FakeProcess)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(4), raising=False)
    return started


@pytest.mark.parametrize(("available", "jobs", "most"), [(1e6, None, 1), (0.8e9, None, 2), (1e6, 3, 3)])
def test_by_default_only_as_many_jobs_run_as_fit_in_memory(
    processes, write, monkeypatch, available, jobs, most
):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=available))
    write("a.py", "class Agent: pass")
    gridexplore.bench("lake", "a.py::Agent", seeds=6, jobs=jobs)
    assert len(processes) == most


@pytest.mark.parametrize(
    ("line", "folder", "files"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "inactive_file")),
        (
            "4:memory:/docker/1f",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_available_memory_keeps_to_a_containers_limit(write, monkeypatch, line, folder, files):
    monkeypatch.setattr(machine, "_OWN_CGROUPS", Path(write("cgroup", f"1:cpu:/\n{line}\n")))
    monkeypatch.setattr(machine, "_CGROUP_ROOT", Path("groups"))
    write("groups/job/step/memory.max", "max\n")
    write(f"groups/{folder}/{files[0]}", "5000\n")
    write(f"groups/{folder}/{files[1]}", "3000\n")
    write(f"groups/{folder}/memory.stat", f"anon 2500\n{files[2]} 400\n")
    assert machine.available_memory() == 2400


@pytest.mark.parametrize(("cards", "used"), [(["A"], [None]), (["A", "B", "A"], ["4", "6"])])
def test_batches_shrink_to_fit_and_one_process_uses_each_gpu(processes, monkeypatch, cards, used):
    torch = pytest.importorskip("torch")
    ones = torch.ones
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
    monkeypatch.setattr(torch, "ones", lambda *sizes, device: ones(*sizes))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
    monkeypatch.setattr(torch.cuda, "get_device_name", cards.__getitem__)

    gridexplore.bench("deep-sea:size=100", "boot-dqn", seeds=100, jobs=4)
    tasks = [task for process in processes for task in process.tasks]
    assert [process.gpu for process in processes] == used
    assert sorted(seed for task in tasks for seed in task.seeds) == list(range(100))
    seed_bytes = tasks[0].entry.agent.config.table_bytes(tasks[0].entry.problem)
    assert max(len(task.seeds) for task in tasks) == limits.AGENT_BYTES // seed_bytes < 100
