"""Finding the device, and the GPUs, on which a machine trains a bench's neural agents."""

import contextlib
import os
import sys
from typing import NamedTuple

from gridexplore.agents.deep.devices import Device, choose_device
from gridexplore.runs.worker.process import WorkerProcess


class Hardware(NamedTuple):
    device: Device
    gpus: tuple[str, ...] = ("",)  # see `Settings.gpus`


def find_hardware(device: str) -> Hardware:
    """Resolve a device's name, or raise InputError if it cannot be used.

    Testing a GPU takes some of its memory until the process ends. So a short-lived worker does the test,
    unless this program has loaded PyTorch already.
    """
    if device not in ("auto", "cuda", "mps") or "torch" in sys.modules:
        return _find_here(device)
    with contextlib.closing(WorkerProcess()) as worker:
        return worker.call(_find_here, device)


def _find_here(name: str) -> Hardware:
    device = choose_device(name)
    if device.name != "cuda":
        return Hardware(device)
    import torch

    count = torch.cuda.device_count()
    if count < 2:
        return Hardware(device)
    # Only cards like the first are used, so that a result does not depend on which card was free.
    alike = [i for i in range(count) if torch.cuda.get_device_name(i) == torch.cuda.get_device_name(0)]
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return Hardware(device, tuple(visible.split(",")[i].strip() if visible else str(i) for i in alike))
