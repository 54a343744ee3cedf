"""Running one fixed piece of tensor code many times, with new inputs from the host each time."""

import gc
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

_WARM_UP_CALLS = 3


class Launcher:
    """Calls a function on what has been written into `inputs`. On CUDA it replays a captured graph.

    The function's hundred or so kernels are tiny, so launching them one by one would take most of the time.
    """

    def __init__(
        self, function: Callable[..., Tensor], shapes: Sequence[tuple[int, ...]], device: str
    ) -> None:
        self.inputs = [np.zeros(shape, np.float32) for shape in shapes]
        self.graph: torch.cuda.CUDAGraph | None = None
        self._function = function
        self._device = device
        self._on_host = [torch.from_numpy(array) for array in self.inputs]
        self._on_device = [tensor.to(device) for tensor in self._on_host]
        self._stream = torch.cuda.Stream() if device == "cuda" else None  # type: ignore[no-untyped-call]
        self._calls = 0
        # Once it has freed a large block, glibc keeps freed memory, and calls stop faulting it in anew.
        np.empty(30_000_000, np.uint8)

    def __call__(self) -> Tensor:
        """The result is valid until the next call."""
        if self._device == "cpu":
            return self._run_on_cpu()
        for on_device, on_host in zip(self._on_device, self._on_host, strict=True):
            on_device.copy_(on_host)
        return self._run_on_cuda(self._stream) if self._stream else self._function(*self._on_device)

    def _run_on_cpu(self) -> Tensor:
        # Adam's averages for rarely seen inputs decay into denormal numbers, which are many times slower.
        torch.set_flush_denormal(True)
        try:
            return self._function(*self._on_host)
        finally:
            torch.set_flush_denormal(False)

    def _run_on_cuda(self, stream: torch.cuda.Stream) -> Tensor:
        self._calls += 1
        if self._calls <= _WARM_UP_CALLS:  # libraries must set themselves up on the stream before a capture
            torch.cuda.synchronize()
            with torch.cuda.stream(stream):
                result = self._function(*self._on_device)
            torch.cuda.synchronize()
            return result
        if self.graph is None:
            gc.collect()  # or an old graph might be destroyed in the middle of the capture
            self.graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graph, stream=stream, capture_error_mode="thread_local"):
                self._result = self._function(*self._on_device)
        self.graph.replay()
        return self._result
