import subprocess
import sys

import pytest
import torch

from gridexplore.agents.deep.devices import resolve_device
from gridexplore.errors import InputError

BENCH = "bench --headless -l two-arms -a dqn --episodes 4 --seeds 1 --jobs 1"


@pytest.fixture
def pretend(monkeypatch):
    """Has PyTorch report some devices. Operations there run on the CPU, or else fail as on an old card."""

    def pretend(*devices, working):
        ones = torch.ones

        def ones_anywhere(*sizes, device=None, **more):
            if device in devices and not working:
                raise RuntimeError("CUDA error: no kernel image is available\nMore advice")
            return ones(*sizes, **more)

        monkeypatch.setattr(torch, "ones", ones_anywhere)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: "cuda" in devices)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: "mps" in devices)

    return pretend


@pytest.mark.parametrize(("present", "taken"), [(["cuda", "mps"], "cuda"), (["mps"], "cpu"), ([], "cpu")])
def test_auto_takes_cuda_and_never_mps(pretend, present, taken):
    pretend(*present, working=True)
    assert resolve_device("auto") == taken
    assert [resolve_device(name) for name in present] == present


def test_auto_passes_over_a_card_that_fails_and_says_why(pretend, cli):
    pretend("cuda", working=False)
    done = cli(BENCH)
    assert done.status == 0
    (line,) = [line for line in done.err.splitlines() if "run on cpu" in line]
    assert "cuda" in line
    assert "no kernel image" in line


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_device_that_is_asked_for_must_be_there_and_work(pretend, device):
    pretend(working=False)
    with pytest.raises(InputError, match="finds none"):
        resolve_device(device)
    pretend(device, working=False)
    with pytest.raises(InputError, match=r"^[^\n]*no kernel image[^\n]*$"):
        resolve_device(device)


def test_without_torch_a_neural_agent_is_refused_in_one_line():
    code = "import sys; sys.modules['torch'] = None; from gridexplore.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, *BENCH.split()], capture_output=True, encoding="utf-8", errors="replace"
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert "PyTorch" in line
    assert "q-learning" in line
    assert "rnd-dqn" not in line
