"""What every neural agent has in common: its observations, its networks' size and its replay."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.deep.devices import NO_TORCH, resolve_device, torch_is_installed
from gridexplore.agents.epsilon import EpsilonConfig
from gridexplore.agents.protocol import Agent
from gridexplore.support.options import NonNegative, Probability, doc
from gridexplore.world.observations import PICTURE_PIXELS, Observations
from gridexplore.world.problem import Problem

if TYPE_CHECKING:
    from gridexplore.agents.deep.learner import Learner, Setting
    from gridexplore.agents.deep.team import Team

WAVES = 128  # the sines, and as many cosines, that coordinates are spread into

Count = Annotated[int, Meta(ge=1)]
Rate = Annotated[float, Meta(gt=0, le=1)]
UpdateEvery = Annotated[Count, doc("Steps between updates")]


class NeuralConfig(EpsilonConfig, frozen=True, kw_only=True):
    neural: ClassVar[bool] = True

    observation: Annotated[
        Literal["one-hot", "coordinates", "image"], doc("What the networks are shown of a state")
    ] = "one-hot"
    width: Annotated[Count, doc("Units in each hidden layer")] = 64
    depth: Annotated[int, Meta(ge=1, le=16), doc("Hidden layers")] = 1
    rate: Annotated[Rate, doc("Adam's step size for the values")] = 8e-3
    batch: Annotated[Count, doc("Transitions replayed in each update")] = 64
    update_every: UpdateEvery = 4
    memory: Annotated[Count, doc("The most transitions that are remembered")] = 250_000
    recency: Annotated[Probability, doc("The share of each batch that favours recent transitions")] = 0.25
    priority: Annotated[
        NonNegative, doc("How many episodes of ordinary steps a novel step weighs in replay")
    ] = 4.0

    def unsupported_reason(self, problem: Problem) -> str | None:
        if self.observation not in problem.observation_shapes:
            return f"observation={self.observation} needs a level with a map"
        return None if torch_is_installed() else NO_TORCH

    def table_bytes(self, problem: Problem) -> int:
        observed = math.prod(problem.observation_shapes[self.observation])
        inputs = PICTURE_PIXELS + (2 * WAVES if self.observation == "coordinates" else observed)
        observations = 0 if self.observation == "one-hot" else 3 * problem.states * inputs
        networks, outputs = self.network_sizes(problem)
        weights = self.width * (inputs + (self.depth - 1) * self.width + outputs)
        activations = self.batch * (inputs + 2 * self.depth * self.width + 4 * outputs)
        # Beside each weight are its gradient, Adam's averages, and a target's or a fixed network's weight.
        floats = networks * (7 * weights + activations + problem.states * outputs) + observations
        return 4 * (floats + 16 * self.replay_rows(problem) + 16 * problem.states * problem.actions)

    def replay_rows(self, problem: Problem) -> int:
        return min(self.memory, problem.episodes * problem.horizon)

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        """How many networks each seed trains, and the most outputs of one."""
        return 1, problem.actions

    def layer_sizes(self, inputs: int, outputs: int) -> list[int]:
        return [inputs, *[self.width] * self.depth, outputs]

    def build_learner(self, setting: "Setting") -> "Learner":
        raise NotImplementedError

    def build_team(
        self, device: str, problem: Problem, observations: Sequence[Observations], rngs: Sequence[Generator]
    ) -> "Team":
        """One seed for each problem and random stream. The problems are of one size."""
        from gridexplore.agents.deep.team import Team

        return Team(self, resolve_device(device), problem, observations, rngs)

    def build_with(self, problem: Problem, rng: Generator, observations: Observations, device: str) -> Agent:
        from gridexplore.agents.deep.member import Soloist

        return Soloist(self.build_team(device, problem, [observations], [rng]))
