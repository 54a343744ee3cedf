"""One step of a run, in the form used by traces, tapes and replay files."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

STEP = np.dtype(
    [
        ("episode", "<i8"),
        ("step", "<i4"),
        ("state", "<i4"),
        ("action", "<i4"),
        ("successor", "<i4"),  # `states` or above for an end state
        ("reward", "<f8"),
        ("regret", "<f8"),
    ]
)
Steps = NDArray[np.void]


class Step(NamedTuple):
    """One row of `STEP`."""

    episode: int
    step: int
    state: int
    action: int
    successor: int
    reward: float
    regret: float
