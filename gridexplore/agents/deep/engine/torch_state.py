"""PyTorch's process-wide settings, which are changed while our networks run and then put back."""

import sys

import torch


class SmallNetworkSettings:
    """Within `with`, PyTorch has one thread, 32-bit floats and no denormal numbers.

    More threads only slow networks this small, and would change the order of sums. Adam's averages for rarely
    seen inputs decay into denormal numbers, on which a CPU is many times slower.
    """

    def __enter__(self) -> None:
        self._threads, self._dtype = torch.get_num_threads(), torch.get_default_dtype()
        self._was_flushing = sys.float_info.min / 2 == 0  # PyTorch has no way to read this setting
        _apply(1, torch.float32, flush_denormal=True)

    def __exit__(self, *error: object) -> None:
        _apply(self._threads, self._dtype, self._was_flushing)


def _apply(threads: int, dtype: torch.dtype, flush_denormal: bool) -> None:
    if threads != torch.get_num_threads():  # a change clears caches, which slows the next operations
        torch.set_num_threads(threads)
    if dtype != torch.get_default_dtype():
        torch.set_default_dtype(dtype)
    torch.set_flush_denormal(flush_denormal)
