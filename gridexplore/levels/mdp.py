"""`kind = "mdp"` and `kind = "linear-mdp"`: a finite MDP, given by its transitions or by its features."""

from collections import defaultdict
from itertools import product
from typing import Annotated

import msgspec
import numpy as np

from gridexplore.errors import FieldError, suggest
from gridexplore.levels.bandit import linear_means
from gridexplore.levels.kind import Built, Definition, Horizon, as_array, as_distribution
from gridexplore.support import limits
from gridexplore.support.options import NonNegative, Probability, Schema, doc
from gridexplore.world.model import World, assemble
from gridexplore.world.problem import RewardBounds
from gridexplore.world.scene import GraphScene


class TransitionRow(Schema, frozen=True, kw_only=True, omit_defaults=True):
    state: str = msgspec.field(name="from")
    action: str
    to: str | None = None  # None ends the episode
    chance: Probability = 1.0
    reward: float = 0.0
    sd: NonNegative = 0.0


_Outcomes = dict[str, dict[str, list[TransitionRow]]]  # by state and action


class Mdp(Definition, frozen=True, kw_only=True):
    horizon: Annotated[Horizon, doc("Steps in an episode")]
    actions: Annotated[list[str], doc("Their names; every state needs them all")]
    states: Annotated[list[str] | None, doc("Their names in order; by default those that can be reached")] = (
        None
    )
    start: Annotated[str | dict[str, Probability], doc("A state, or a table of states and their chances")]
    transitions: Annotated[
        list[TransitionRow], doc("Each has from, action, and maybe to, chance, reward, sd")
    ]

    def build(self) -> Built:
        starts = self._starts
        start_chance = as_distribution("start", list(starts.values()))
        outcomes = self._outcomes()
        reachable = _reachable(outcomes, starts)
        states = self.states or [state for state in outcomes if state in reachable]
        number = {state: index for index, state in enumerate(states)}
        rows: list[TransitionRow] = []
        pair: list[int] = []
        chance: list[float] = []
        for index, (state, action) in enumerate(product(states, self.actions)):
            if not (found := outcomes[state].get(action)):
                if state in reachable:
                    raise FieldError("transitions", f"state {state!r} has none for action {action!r}")
                found = [TransitionRow(state=state, action=action)]
            what = f"the chances of {action!r} from {state!r}"
            chance += as_distribution("transitions", [row.chance for row in found], what).tolist()
            pair += [index] * len(found)
            rows += found
        dynamics = assemble(
            len(states),
            len(self.actions),
            self.horizon,
            pair=pair,
            successor=[len(states) if row.to is None else number[row.to] for row in rows],
            chance=chance,
            reward=[row.reward for row in rows],
            sd=[row.sd for row in rows],
            start=[number[state] for state, share in starts.items() if share > 0],
            start_chance=start_chance[start_chance > 0],
        )
        possible = [row for row in rows if row.state in reachable]
        bounds = RewardBounds.spanning(
            [row.reward for row in possible if row.to is not None],
            [row.reward for row in possible if row.to is None],
            noise=max(row.sd for row in possible),
        )
        return Built(World(dynamics, bounds, tuple(self.actions), GraphScene(tuple(states))))

    def reachable(self) -> set[str]:
        """The states that an episode can get to."""
        return _reachable(self._outcomes(), self._starts)

    @property
    def _starts(self) -> dict[str, float]:
        return {self.start: 1.0} if isinstance(self.start, str) else self.start

    def _outcomes(self) -> _Outcomes:
        """Check every name, and group the possible transitions by state and action."""
        for key, names in (("actions", self.actions), ("states", self.states)):
            if names is not None and not 0 < len(names) == len(set(names)):
                raise FieldError(key, "expected one or more different names")
        states = self.states or [row.state for row in self.transitions]
        limits.refuse_above(limits.OUTCOMES, len(set(states)) * len(self.actions), "states × actions")
        outcomes: _Outcomes = {state: defaultdict(list) for state in states}
        for index, row in enumerate(self.transitions):
            if row.state not in outcomes:
                cause = f"{row.state!r} is not in `states`; {suggest(row.state, outcomes)}"
                raise FieldError(f"transitions[{index}].from", cause)
            if row.action not in self.actions:
                cause = f"unknown action {row.action!r}; {suggest(row.action, self.actions)}"
                raise FieldError(f"transitions[{index}].action", cause)
            if row.to is not None and row.to not in outcomes:
                fault = (
                    f"{row.to!r} is not in `states`" if self.states else f"no transition leaves {row.to!r}"
                )
                cause = f"{fault} (omit `to` to end there); {suggest(row.to, outcomes)}"
                raise FieldError(f"transitions[{index}].to", cause)
            if row.chance > 0:
                outcomes[row.state][row.action].append(row)
        for state in self._starts:
            if state not in outcomes:
                raise FieldError("start", f"unknown state {state!r}; {suggest(state, outcomes)}")
        return outcomes


def _reachable(outcomes: _Outcomes, starts: dict[str, float]) -> set[str]:
    queue = [state for state, chance in starts.items() if chance > 0]
    seen = set(queue)
    for state in queue:
        for rows in outcomes[state].values():
            fresh = {row.to for row in rows if row.to is not None} - seen
            seen |= fresh
            queue += fresh
    return seen


class LinearMdp(Definition, frozen=True, kw_only=True):
    """P(s′ | s, a) = φ(s, a)·μ(s′) and r(s, a) = φ(s, a)·θ (Jin et al. 2020). Starts are uniform."""

    horizon: Annotated[Horizon, doc("Steps in an episode")]
    weights: Annotated[list[float], doc("θ: the reward of each feature")]
    destinations: Annotated[list[list[Probability]], doc("μ: for each feature, chances over the states")]
    features: Annotated[list[list[list[Probability]]], doc("φ: for each state and action, shares of 1")]

    def build(self) -> Built:
        features = as_array("features", self.features)
        destinations = as_array("destinations", self.destinations)
        states, actions, size = features.shape
        if destinations.shape != (size, states):
            raise FieldError("destinations", f"expected {size} rows of {states}: features by states")
        limits.refuse_above(limits.OUTCOMES, states * actions * states, "outcomes")
        flat = np.array([as_distribution("features", row, "shares") for row in features.reshape(-1, size)])
        chance = flat @ np.array([as_distribution("destinations", row) for row in destinations])
        pair, successor = np.nonzero(chance)
        dynamics = assemble(
            states,
            actions,
            self.horizon,
            pair=pair,
            successor=successor,
            chance=chance[pair, successor],
            reward=linear_means(flat, self.weights)[pair],
            start=np.arange(states),
            start_chance=1 / states,
        )
        scene = GraphScene(tuple(map(str, range(1, states + 1))))
        names = tuple(f"action {number}" for number in range(1, actions + 1))
        bounds = RewardBounds.spanning(self.weights, [])
        return Built(World(dynamics, bounds, names, scene, flat.reshape(features.shape)))
