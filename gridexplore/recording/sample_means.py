"""What a person who plays a bandit knows about its arms."""

import numpy as np

from gridexplore.recording.steps import Steps
from gridexplore.support.arrays import Floats
from gridexplore.world.model import World


def sample_means(world: World, steps: Steps) -> Floats:
    """[state, action]: the mean reward of these steps, or NaN for an action that was never taken."""
    totals, counts = np.zeros((2, world.states, world.actions))
    np.add.at(totals, (steps["state"], steps["action"]), steps["reward"])
    np.add.at(counts, (steps["state"], steps["action"]), 1)
    return np.divide(totals, counts, out=np.full_like(totals, np.nan), where=counts > 0)
