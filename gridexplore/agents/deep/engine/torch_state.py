"""PyTorch's process-wide settings, which are changed while our networks run and then put back."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def small_network_settings() -> Iterator[None]:
    """One thread, 32-bit floats and no denormal numbers.

    More threads only slow networks this small, and would change the order of sums. Adam's averages for rarely
    seen inputs decay into denormal numbers, on which a CPU is many times slower.
    """
    threads, dtype = torch.get_num_threads(), torch.get_default_dtype()
    was_flushing = sys.float_info.min / 2 == 0  # PyTorch has no way to read this setting
    if threads != 1:
        torch.set_num_threads(1)
    torch.set_default_dtype(torch.float32)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)
        torch.set_default_dtype(dtype)
        if threads != torch.get_num_threads():
            torch.set_num_threads(threads)
