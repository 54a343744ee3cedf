"""One instant of a race or a replay: everything that a screen needs to draw it."""

from typing import NamedTuple

import numpy as np

from gridexplore.agents.protocol import Layers
from gridexplore.recording.steps import Step
from gridexplore.support.arrays import Floats, Ints
from gridexplore.world.model import World


class Keyframe(NamedTuple):
    """A copy of an agent's layers (its values, bonuses and so on), made just before one of its steps."""

    steps_before: int
    episode: int
    step: int
    layers: Layers

    @property
    def size(self) -> int:
        return sum(layer.nbytes for layer in self.layers.values())


class Snapshot(NamedTuple):
    """One agent, just after its last step.

    Its `keyframe` is older than its `visits`: by one step in a live race, and often by many in a replay. A count
    that is shown beside the keyframe's numbers must therefore come from `keyframe_visits`.
    """

    agent: str
    steps: int
    last: Step | None
    state: int  # where it stands, which may be an end state
    visits: Ints  # [state, action]
    regret_by_pair: Floats
    curve: Floats  # [point, (episodes, regret)]
    keyframe: Keyframe | None = None
    plan: Keyframe | None = None  # its layers for another step, if the viewer has asked for one
    earlier_visits: Ints | None = None  # the visits when `keyframe` was made, if that was many steps ago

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
        """Whether `keyframe` holds the numbers that the agent used to choose its last action."""
        return self.keyframe is not None and self.keyframe.steps_before == self.steps - 1

    @property
    def shown_keyframe(self) -> Keyframe | None:
        return self.plan or self.keyframe

    @property
    def layers(self) -> Layers:
        return self.shown_keyframe.layers if self.shown_keyframe else {}

    def action_layers(self, state: int) -> Layers:
        """The layers that have a number for each action, in one state."""
        return {name: layer[state] for name, layer in self.layers.items() if layer.ndim == 2}

    def keyframe_visits(self, state: int) -> Ints:
        """[action]: the visits to a state at the moment that `layers` describe."""
        if self.plan or not self.layers:
            visits: Ints = self.visits[state]
        elif self.exact and self.last and self.last.state == state:
            visits = self.visits[state] - (np.arange(self.visits.shape[1]) == self.last.action)
        else:
            visits = (self.visits if self.earlier_visits is None else self.earlier_visits)[state]
        return visits


class Frame(NamedTuple):
    """All the agents at one instant. They begin each episode together, so one that ends it early waits."""

    episode: int
    step: int  # steps taken in this episode
    snapshots: tuple[Snapshot, ...]
