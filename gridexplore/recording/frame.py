"""One instant of a race or a replay: everything that a screen needs to draw it."""

from typing import NamedTuple

import numpy as np

from gridexplore.agents.protocol import Layers
from gridexplore.recording.steps import Step
from gridexplore.support.arrays import Floats, Ints
from gridexplore.world.model import World


class Keyframe(NamedTuple):
    """An agent's layers as it was about to take one step."""

    steps_before: int
    episode: int
    step: int
    layers: Layers

    @property
    def size(self) -> int:
        return sum(layer.nbytes for layer in self.layers.values())


class Snapshot(NamedTuple):
    """One agent, just after its last step."""

    agent: str
    steps: int
    last: Step | None
    state: int  # where it stands, which may be an end state
    visits: Ints  # [state, action]
    regret_by_pair: Floats
    curve: Floats  # [point, (episodes, regret)]
    keyframe: Keyframe | None = None
    plan: Keyframe | None = None  # its layers for another step, if the viewer has asked for one

    @classmethod
    def before_any_step(cls, world: World, agent: str = "") -> "Snapshot":
        nothing = np.zeros((world.states, world.actions))
        return cls(
            agent, 0, None, int(world.dynamics.start[0]), nothing.astype(np.int64), nothing, np.zeros((1, 2))
        )

    @property
    def regret(self) -> float:
        return float(self.curve[-1, 1])

    @property
    def exact(self) -> bool:
        """Whether `keyframe` are the very numbers that it chose its last action by."""
        return self.keyframe is not None and self.keyframe.steps_before == self.steps - 1


class Frame(NamedTuple):
    """Agents begin each episode together, and one that ends it early waits for the others."""

    episode: int
    step: int  # steps taken in this episode
    snapshots: tuple[Snapshot, ...]
