"""Against a real scheduler and two workers on loopback, which run in a folder without the user's files."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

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


@pytest.fixture
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")

    def dask(*words):
        command = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [dask("scheduler", "--port", "0", "--scheduler-file", "at.json")]
    try:
        processes += [
            dask("worker", "--scheduler-file", "at.json", "--nthreads", "1", "--no-nanny") for _ in range(2)
        ]
        with distributed.Client(
            scheduler_file=str(folder / "at.json"), timeout=60, set_as_default=False
        ) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads((folder / "at.json").read_text())["address"], processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_results_even_if_a_worker_is_killed(cli, write, cluster):
    address, worker = cluster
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
