"""The bandit kinds: plain, drifting, contextual, linear, and linear contextual."""

from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from gridexplore.errors import FieldError, suggest
from gridexplore.levels.kind import Built, Definition, as_array, as_distribution
from gridexplore.support import limits
from gridexplore.support.arrays import Floats
from gridexplore.support.options import NonNegative, Probability, doc
from gridexplore.world.model import World, assemble
from gridexplore.world.problem import RewardBounds
from gridexplore.world.scene import ArmsScene

Period = Annotated[int, Meta(ge=1, le=10**9)]


class BanditBase(Definition, frozen=True, kw_only=True):
    """What every kind of bandit has: the keys that say how its arms pay."""

    noise: Annotated[Literal["bernoulli", "gaussian"], doc("How a reward varies about its mean")] = (
        "bernoulli"
    )
    sd: Annotated[NonNegative | None, doc("The deviation of Gaussian noise; 1 by default")] = None
    payouts: Annotated[tuple[float, float] | None, doc("What a Bernoulli arm pays; [0, 1] by default")] = None
    reward_range: Annotated[tuple[float, float] | None, doc("What agents are told of the means")] = None

    def shuffled(self, rng: np.random.Generator) -> Self:
        if getattr(self, "dial", False):
            return self
        key, arm_axis = ("means", -1) if hasattr(self, "means") else ("features", -2)
        return replace(self, **{key: rng.permutation(np.array(getattr(self, key)), axis=arm_axis).tolist()})

    def _build(
        self,
        key: str,
        means: Floats,
        *,
        features: Floats | None = None,
        scene: ArmsScene | None = None,
        context_chance: Floats | float = 1.0,
        schedule: list[int] | None = None,
        period: int = 1,
    ) -> Built:
        """Build the world from `means[phase, context, arm]`. Errors in the means are reported under `key`."""
        _, states, arms = means.shape
        bounds = self._bounds(key, means)
        means = means.reshape(len(means), -1)
        pair = np.arange(states * arms)
        chance: Floats
        reward: Floats
        if self.noise == "gaussian":
            chance, reward, sd = np.ones(len(pair)), means, bounds.noise
        else:
            low, high = self.payouts or (0.0, 1.0)
            wins = np.clip((means - low) / (high - low), 0, 1)
            chance, reward, sd = np.hstack([wins, 1 - wins]), np.repeat([high, low], len(pair)), 0.0
            pair = np.tile(pair, 2)
        dynamics = assemble(
            states,
            arms,
            1,
            pair=pair,
            successor=np.full(len(pair), states),
            chance=chance,
            reward=reward,
            sd=sd,
            start=np.arange(states),
            start_chance=context_chance,
            schedule=schedule or [0],
            period=period,
        )
        names = tuple(f"arm {number}" for number in range(1, arms + 1))
        return Built(World(dynamics, bounds, names, scene or ArmsScene(), features))

    def _bounds(self, key: str, means: Floats) -> RewardBounds:
        payouts = self.payouts or (0.0, 1.0)
        if self.noise == "gaussian":
            if self.payouts:
                raise FieldError("payouts", 'only applies to noise = "bernoulli"')
            noise = 1.0 if self.sd is None else self.sd
        else:
            if self.sd is not None:
                raise FieldError("sd", 'only applies to noise = "gaussian"')
            _require_within("payouts", payouts, key, means)
            noise = 0.0
        told = self.reward_range or payouts
        _require_within("reward_range", told, key, means)
        return RewardBounds(told, told, noise=noise, payouts=payouts if self.noise == "bernoulli" else None)


class Bandit(BanditBase, frozen=True, kw_only=True):
    dial: Annotated[bool, doc("Whether the arms are evenly spaced positions of one dial")] = False
    means: Annotated[list[float], doc("The mean reward of each arm")]

    def build(self) -> Built:
        return self._build(
            "means", as_array("means", self.means)[None, None], scene=ArmsScene(dial=self.dial)
        )


class DriftingBandit(BanditBase, frozen=True, kw_only=True):
    period: Annotated[Period, doc("Pulls from one row of means to the next; the rows repeat")]
    glide: Annotated[bool, doc("Whether the means move gradually, in up to 100 stages a period")] = False
    means: Annotated[list[list[float]], doc("A row of arms' means for each period")]

    def build(self) -> Built:
        rows = as_array("means", self.means)
        stages = max(n for n in range(1, 101) if self.period % n == 0) if self.glide else 1
        limits.refuse_above(limits.OUTCOMES, rows.size * stages, "means")
        progress = np.arange(stages)[:, None] / stages
        means = rows[:, None] + progress * (np.roll(rows, -1, axis=0) - rows)[:, None]
        means = means.reshape(-1, 1, rows.shape[1])
        return self._build("means", means, schedule=list(range(len(means))), period=self.period // stages)


class LinearBandit(BanditBase, frozen=True, kw_only=True):
    weights: Annotated[list[float], doc("Hidden from agents: an arm's mean is its features times these")]
    features: Annotated[list[list[float]], doc("A vector for each arm")]

    def build(self) -> Built:
        features = as_array("features", self.features)[None]
        return self._build("weights", linear_means(features, self.weights)[None], features=features)


class ContextualBase(BanditBase, frozen=True, kw_only=True):
    """What every contextual bandit has: the keys that say how its contexts arrive."""

    contexts: Annotated[list[str] | None, doc("Their names; 1, 2, ... by default")] = None
    chances: Annotated[list[Probability] | None, doc("How often each is drawn; equally by default")] = None
    order: Annotated[list[str] | None, doc("Or their names in the order of arrival, which repeats")] = None
    period: Annotated[Period, doc("Pulls for which each entry of the order lasts")] = 1

    def _build_with_contexts(self, key: str, means: Floats, features: Floats | None = None) -> Built:
        count = len(means)
        names = tuple(self.contexts or map(str, range(1, count + 1)))
        if len(set(names)) != count or len(names) != count:
            raise FieldError("contexts", f"expected {count} different names, one for each context")
        if self.order and self.chances:
            raise FieldError("order", "give either an order or chances, not both")
        if self.chances and len(self.chances) != count:
            raise FieldError("chances", f"expected {count}, one for each context, got {len(self.chances)}")
        for name in self.order or ():
            if name not in names:
                raise FieldError("order", f"unknown context {name!r}; {suggest(name, names)}")
        schedule = [names.index(name) for name in self.order or ()]
        limits.refuse_above(limits.OUTCOMES, count * (max(schedule, default=0) + 1), "contexts × phases")
        if schedule:
            chance = np.eye(max(schedule) + 1, count)
        else:
            chance = as_distribution("chances", self.chances or [1 / count] * count)
        return self._build(
            key,
            means[None],
            features=features,
            scene=ArmsScene(names),
            context_chance=chance,
            schedule=schedule,
            period=self.period,
        )


class ContextualBandit(ContextualBase, frozen=True, kw_only=True):
    means: Annotated[list[list[float]], doc("A row of arms' means for each context")]

    def build(self) -> Built:
        return self._build_with_contexts("means", as_array("means", self.means))


class LinearContextualBandit(ContextualBase, frozen=True, kw_only=True):
    weights: Annotated[list[float], doc("Hidden from agents: an arm's mean is its features times these")]
    features: Annotated[list[list[list[float]]], doc("For each context, a vector for each arm")]

    def build(self) -> Built:
        features = as_array("features", self.features)
        return self._build_with_contexts("weights", linear_means(features, self.weights), features)


def linear_means(features: Floats, weights: list[float]) -> Floats:
    if len(weights) != features.shape[-1]:
        raise FieldError(
            "weights", f"expected {features.shape[-1]}, one for each feature, got {len(weights)}"
        )
    return features @ np.array(weights, np.float64)


def _require_within(range_key: str, bounds: tuple[float, float], key: str, means: Floats) -> None:
    low, high = bounds
    if low >= high:
        raise FieldError(range_key, f"expected the lower number first, got [{low:g}, {high:g}]")
    rounding = 1e-12 * (high - low)
    outside = means[(means < low - rounding) | (means > high + rounding)]
    if outside.size:
        raise FieldError(key, f"a mean of {outside[0]:g} lies outside {range_key} = [{low:g}, {high:g}]")
