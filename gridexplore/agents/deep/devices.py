"""Which device the networks run on."""

from gridexplore.errors import InputError, suggest

DEVICES = ("auto", "cpu", "cuda", "mps")


def resolve_device(name: str) -> str:
    """The device to use for a name in `DEVICES`. "auto" takes CUDA, then MPS, then the CPU."""
    if name not in DEVICES:
        raise InputError(f"{name}: no such device; {suggest(name, DEVICES)}")
    if name == "cpu":
        return name
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return next(device for device, found in present.items() if found)
    if not present[name]:
        raise InputError(f"device {name}: PyTorch {torch.__version__} finds none here; use cpu or auto")
    return name
