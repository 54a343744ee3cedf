"""Short names for the array types in use."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# Compiled code indexes faster with unsigned integers, which cannot count from the end.
Indices = NDArray[np.uint32]
Bools = NDArray[np.bool_]
