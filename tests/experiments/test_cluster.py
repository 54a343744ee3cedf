"""Against real Dask schedulers and workers on loopback, which run in a folder without the user's files."""

import contextlib
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gridexplore import api
from gridexplore.errors import StoppedError

distributed = pytest.importorskip("distributed")

SLOW_AGENT = """import time
class Slow:
    def __init__(self, problem, rng):
        self.rng = rng
        time.sleep(0.15)
    def act(self, step, state):
        return self.rng.integers(4)
    def learn(self, *step):
        pass
"""


class Cluster:
    def __init__(self, folder, workers):
        self.folder = folder
        self.scheduler = self._start("scheduler", "--port", "0")
        self.workers = [self._start("worker", "--nthreads", "1", "--no-nanny") for _ in range(workers)]

    def _start(self, *words):
        command = [sys.executable, "-m", "dask", *words, "--scheduler-file", "at.json", "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)

    def wait_until_ready(self):
        at = str(self.folder / "at.json")
        with distributed.Client(scheduler_file=at, timeout=60, set_as_default=False) as client:
            self.address = client.scheduler.address
            if self.workers:
                client.wait_for_workers(len(self.workers), timeout=60)


@contextlib.contextmanager
def running_cluster(folder, workers):
    cluster = Cluster(folder, workers)
    try:
        cluster.wait_until_ready()
        yield cluster
    finally:
        for process in (cluster.scheduler, *cluster.workers):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster"), workers=2) as cluster:
        yield cluster


def test_a_cluster_gives_the_same_results_even_if_a_worker_is_killed(cli, write, cluster):
    address, worker = cluster.address, cluster.workers[0]
    write("slow.py", SLOW_AGENT)
    write("map.txt", "S..G")
    line = "bench -l map.txt -l testbed -a slow.py::Slow -a q-learning --episodes 30 --seeds 8 --json"
    here = cli(line).json

    def kill_mid_run():
        deadline = time.monotonic() + 120
        while len(list(Path("out/runs").glob("*.npz"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        worker.kill()

    killer = threading.Thread(target=kill_mid_run)
    killer.start()
    there = cli(line, "--scheduler", address, "--out", "out", "--record", "replays")
    assert worker.poll() is not None
    assert there.json == here
    assert len(list(Path("replays").iterdir())) == 32


def test_stopping_a_bench_stops_its_tasks_on_the_cluster(cluster, stuck_agent):
    bench = api.prepare_bench("lake", stuck_agent.label, seeds=1)
    with ThreadPoolExecutor(1) as threads:
        running = threads.submit(bench.run, scheduler=cluster.address)
        try:
            stuck_agent.wait_until_stuck()
        finally:
            bench.stop.set()
        assert isinstance(running.exception(60), StoppedError)
    stuck_agent.wait_until_gone()


def test_each_worker_chooses_its_own_device(cli, cluster, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: pytest.fail("the client looked for a GPU"))
    done = cli("bench -l two-arms -a dqn --episodes 3 --seeds 1 --scheduler", cluster.address)
    assert (done.status, "each worker chooses" in done.err) == (0, True)


def test_a_novelty_module_travels_to_the_workers(cli, write, cluster):
    pytest.importorskip("torch")
    write("mine.py", (Path(api.__file__).parent / "starters" / "novelty.py").read_bytes())
    agent = "novelty-dqn:novelty=mine.py::MyNovelty"
    line = f"bench -l lake -a {agent} --episodes 3 --seeds 1 --device cpu --json"
    (row,) = cli(line, "--scheduler", cluster.address).json["results"]
    assert row["regret"] == pytest.approx([api.run("lake", agent, 3, device="cpu").progress.regret])


def test_workers_of_another_release_are_refused(cli, cluster, monkeypatch):
    monkeypatch.setattr("gridexplore.experiments.cluster.package_digest", lambda: "edited")
    done = cli("bench -l two-arms -a random --scheduler", cluster.address)
    (line,) = done.err.splitlines()
    assert (done.status, "another release" in line) == (2, True)


def test_a_bench_says_that_it_waits_for_workers_and_that_its_scheduler_died(tmp_path):
    with running_cluster(tmp_path, workers=0) as cluster:
        line = f"-m gridexplore bench -l two-arms -a random --scheduler {cluster.address}"
        with subprocess.Popen([sys.executable, *line.split()], stderr=subprocess.PIPE) as bench:
            give_up = threading.Timer(60, bench.kill)
            give_up.start()
            first = bench.stderr.readline()
            cluster.scheduler.kill()
            rest = bench.stderr.readlines()
            give_up.cancel()
    assert b"waiting for a Dask worker" in first
    assert (bench.returncode, len(rest)) == (3, 1)
    assert b"lost the Dask scheduler" in rest[0]
