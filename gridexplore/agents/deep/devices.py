"""Whether PyTorch is installed, and which device the networks run on. Importing this does not load PyTorch."""

from importlib.util import find_spec
from typing import NamedTuple

from gridexplore.errors import InputError, suggest
from gridexplore.support.device_choice import DEVICES

NO_TORCH = "it needs PyTorch, which is not installed (pip install torch)"


class Device(NamedTuple):
    name: str
    remark: str = ""  # why "auto" passed over a GPU that is present

    @property
    def description(self) -> str:
        return f"{self.name} ({self.remark})" if self.remark else self.name


def torch_is_installed() -> bool:
    try:
        return find_spec("torch") is not None
    except ImportError:  # an import hook may refuse it
        return False


def check_device(name: str) -> None:
    """Refuse a GPU that was asked for and cannot be used. "auto" and "cpu" pass without loading PyTorch."""
    if name not in ("auto", "cpu"):
        choose_device(name)


def resolve_device(name: str) -> str:
    """The name of the device that `choose_device` takes."""
    return choose_device(name).name


def choose_device(name: str) -> Device:
    """For a name in `DEVICES`. "auto" takes CUDA if it works, and otherwise the CPU.

    MPS is used only on request. It cannot capture a graph, so it would launch each tiny kernel separately.
    """
    if name not in DEVICES:
        raise InputError(f"{name}: no such device; {suggest(name, DEVICES)}")
    if name == "cpu":
        return Device(name)
    try:
        import torch
    except (ImportError, OSError) as error:
        raise InputError(f"device {name}: PyTorch cannot be loaded: {_first_line(error)}") from None

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        if not present["cuda"]:
            return Device("cpu", "mps is used only on request" if present["mps"] else "")
        failure = _try_an_operation("cuda")
        return Device("cpu", f"cuda was passed over: {failure}") if failure else Device("cuda")
    if not present[name]:
        raise InputError(f"device {name}: PyTorch {torch.__version__} finds none here; use cpu or auto")
    if failure := _try_an_operation(name):
        raise InputError(f"device {name}: {failure}; use cpu or auto")
    return Device(name)


def _try_an_operation(device: str) -> str | None:
    """What went wrong, if anything. `is_available` is true even for cards that PyTorch has no kernels for."""
    import torch

    try:
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).sum().item()  # reading the result waits for the kernels, and so for their errors
    except Exception as error:  # each backend has its own types of error
        return f'a test operation failed with "{_first_line(error)}"'
    return None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
