import subprocess
import sys

import pytest
import torch

import gridexplore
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


def test_the_callers_pytorch_settings_are_left_as_they_were():
    def flushes_denormals():
        return torch.tensor(1e-39, dtype=torch.float32).mul(1.0).item() == 0

    expected, threads = gridexplore.start("lake", "rnd-dqn", device="cpu").trace(40), torch.get_num_threads()
    torch.set_num_threads(3)
    torch.set_default_dtype(torch.float64)
    flushing = torch.set_flush_denormal(True)
    try:
        run = gridexplore.start("lake", "rnd-dqn", device="cpu")
        assert torch.get_num_threads() == 3
        assert run.trace(40).tolist() == expected.tolist()
        run.agent.layers(0)
        assert (torch.get_num_threads(), torch.get_default_dtype()) == (3, torch.float64)
        assert flushes_denormals() == flushing
    finally:
        torch.set_flush_denormal(False)
        torch.set_default_dtype(torch.float32)
        torch.set_num_threads(threads)
    run.advance(8)
    assert not flushes_denormals()


def test_python_is_told_when_a_card_is_passed_over(pretend, caplog):
    pretend("cuda", working=False)
    assert gridexplore.run("two-arms", "dqn", 4).finished
    assert "no kernel image" in caplog.text
