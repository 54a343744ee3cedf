"""Bandits with random means: Sutton and Barto's testbed, two coins, a dial, and linear arms."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from gridexplore.levels.bandit import Bandit, LinearBandit, LinearContextualBandit
from gridexplore.levels.kind import Generated
from gridexplore.support import limits
from gridexplore.support.options import NonNegative, Probability, Seed, doc

ArmCount = Annotated[int, Meta(ge=2, le=10_000, description="The number of arms")]
Deviation = Annotated[NonNegative, doc("The deviation of the Gaussian noise")]


class Testbed(Generated, frozen=True, kw_only=True):
    seed: Annotated[Seed | None, doc("Which means to draw; the run's seed by default")] = None
    arms: ArmCount = 10
    sd: Deviation = 1.0

    def generate(self, rng: np.random.Generator) -> Bandit:
        means = rng.standard_normal(self.arms).clip(-5, 5)
        return Bandit(noise="gaussian", sd=self.sd, reward_range=(-5.0, 5.0), means=means.tolist())


class TwoCoins(Generated, frozen=True, kw_only=True):
    gap: Annotated[Probability, doc("The arms' means are 0.5 ± gap/2")] = 0.2

    def generate(self, rng: np.random.Generator) -> Bandit:
        return Bandit(means=rng.permutation([0.5 - self.gap / 2, 0.5 + self.gap / 2]).tolist())


class Dial(Generated, frozen=True, kw_only=True):
    """The mean reward is one smooth hill over the dial, whose top lies well away from the middle."""

    positions: Annotated[int, Meta(ge=3, le=10_000, description="How finely the dial is divided")] = 101
    sd: Deviation = 0.1

    def generate(self, rng: np.random.Generator) -> Bandit:
        top = rng.choice([-1, 1]) * rng.uniform(0.4, 0.8)
        means = np.exp(-0.5 * ((np.linspace(-1, 1, self.positions) - top) / 0.4) ** 2)
        return Bandit(noise="gaussian", sd=self.sd, dial=True, means=means.round(6).tolist())


class LinearArms(Generated, frozen=True, kw_only=True):
    """The weights and every arm's features are random directions."""

    arms: ArmCount = 30
    dimensions: Annotated[int, Meta(ge=2, le=100, description="Features of each arm")] = 4
    contexts: Annotated[int, Meta(ge=1, le=1000, description="Each has features of its own")] = 1
    arrival: Annotated[
        Literal["drawn", "blocks"], doc("Contexts come at random, or each stays for 50 pulls in turn")
    ] = "drawn"
    sd: Deviation = 0.3

    def generate(self, rng: np.random.Generator) -> LinearBandit | LinearContextualBandit:
        limits.refuse_above(1_000_000, self.contexts * self.arms * self.dimensions, "feature values")
        vectors = rng.standard_normal((self.contexts * self.arms + 1, self.dimensions))
        # Rounding towards zero keeps exports short and every mean within [-1, 1].
        vectors = np.trunc(vectors / np.linalg.norm(vectors, axis=1, keepdims=True) * 1e4) / 1e4
        weights, features = vectors[0].tolist(), vectors[1:].reshape(self.contexts, self.arms, -1).tolist()
        if self.contexts == 1:
            return LinearBandit(
                noise="gaussian", sd=self.sd, reward_range=(-1.0, 1.0), weights=weights, features=features[0]
            )
        in_blocks = self.arrival == "blocks"
        return LinearContextualBandit(
            noise="gaussian",
            sd=self.sd,
            reward_range=(-1.0, 1.0),
            weights=weights,
            features=features,
            order=[str(number) for number in range(1, self.contexts + 1)] if in_blocks else None,
            period=50 if in_blocks else 1,
        )
