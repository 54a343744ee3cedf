"""Calling one piece of tensor code many times, with new inputs from the host each time."""

import gc
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from gridexplore.agents.deep.engine.torch_state import SmallNetworkSettings

_WARM_UP_CALLS = 3


class GraphedFunction:
    """Calls a function on what has been written into `inputs`. With `capture`, it replays a CUDA graph.

    The function's hundred or so kernels are tiny, so launching them one by one would take most of the time.
    """

    def __init__(
        self, function: Callable[..., Tensor], shapes: Sequence[tuple[int, ...]], device: str, capture: bool
    ) -> None:
        self.inputs = [np.zeros(shape, np.float32) for shape in shapes]
        self.graph: torch.cuda.CUDAGraph | None = None
        self._function = function
        self._device = device
        self._on_host = [torch.from_numpy(array) for array in self.inputs]
        self._on_device = [tensor.to(device) for tensor in self._on_host]
        self._stream = torch.cuda.Stream() if capture else None  # type: ignore[no-untyped-call]
        self._calls = 0
        # After freeing one large block, glibc keeps freed memory, which spares page faults at every call.
        np.empty(30_000_000, np.uint8)

    def __call__(self) -> Tensor:
        """The result is valid until the next call."""
        with SmallNetworkSettings():
            if self._device != "cpu":
                for on_device, on_host in zip(self._on_device, self._on_host, strict=True):
                    on_device.copy_(on_host)
            return self._replay_graph(self._stream) if self._stream else self._function(*self._on_device)

    def _replay_graph(self, stream: torch.cuda.Stream) -> Tensor:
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
