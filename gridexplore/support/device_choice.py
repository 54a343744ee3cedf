"""Which device the user asked for. Whether it is there is checked in agents/deep, which loads PyTorch."""

import os

from gridexplore.errors import InputError, suggest

DEVICES = ("auto", "cpu", "cuda", "mps")
DEVICE_VARIABLE = "GRIDEXPLORE_DEVICE"


def requested_device(device: str | None = None) -> str:
    """The device given; or for None, the one in GRIDEXPLORE_DEVICE; or "auto" if that is not set."""
    if device is not None:
        return device
    name = os.environ.get(DEVICE_VARIABLE, "").strip().lower() or "auto"
    if name not in DEVICES:
        raise InputError(f"{DEVICE_VARIABLE}={name}: no such device; {suggest(name, DEVICES)}")
    return name
