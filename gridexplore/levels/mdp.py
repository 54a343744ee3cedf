"""`kind = "mdp"` and `kind = "linear-mdp"`: any finite MDP, given by its transitions or by its factors."""

from collections import defaultdict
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
    to: str | None = None  # none ends the episode
    chance: Probability = 1.0
    reward: float = 0.0
    sd: NonNegative = 0.0


class Mdp(Definition, frozen=True, kw_only=True):
    horizon: Annotated[Horizon, doc("Steps in an episode")]
    actions: Annotated[list[str], doc("Their names; every state needs them all")]
    start: Annotated[str | dict[str, Probability], doc("A state, or a table of states and their chances")]
    transitions: Annotated[
        list[TransitionRow], doc("Each has from, action, and maybe to, chance, reward, sd")
    ]

    def build(self) -> Built:
        starts = {self.start: 1.0} if isinstance(self.start, str) else self.start
        start_chance = as_distribution("start", list(starts.values()))
        outcomes = self._outcomes(list(starts))
        states = _reachable(outcomes, [state for state, chance in starts.items() if chance > 0])
        number = {state: index for index, state in enumerate(states)}
        rows: list[TransitionRow] = []
        pair: list[int] = []
        chance: list[float] = []
        for index, (state, action) in enumerate((s, a) for s in states for a in self.actions):
            if not (found := outcomes[state].get(action)):
                raise FieldError("transitions", f"state {state!r} has none for action {action!r}")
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
        bounds = RewardBounds.spanning(
            [row.reward for row in rows if row.to is not None],
            [row.reward for row in rows if row.to is None],
            noise=max(row.sd for row in rows),
        )
        return Built(World(dynamics, bounds, tuple(self.actions), GraphScene(tuple(states))))

    def _outcomes(self, starts: list[str]) -> dict[str, dict[str, list[TransitionRow]]]:
        """The possible transitions by state and action, with every name checked."""
        if not self.actions or len(set(self.actions)) < len(self.actions):
            raise FieldError("actions", "expected one or more different names")
        outcomes: dict[str, dict[str, list[TransitionRow]]] = {
            row.state: defaultdict(list) for row in self.transitions
        }
        for index, row in enumerate(self.transitions):
            if row.action not in self.actions:
                cause = f"unknown action {row.action!r}; {suggest(row.action, self.actions)}"
                raise FieldError(f"transitions[{index}].action", cause)
            if row.to is not None and row.to not in outcomes:
                cause = (
                    f"no transition leaves {row.to!r} (omit `to` to end there); {suggest(row.to, outcomes)}"
                )
                raise FieldError(f"transitions[{index}].to", cause)
            if row.chance > 0:
                outcomes[row.state][row.action].append(row)
        for state in starts:
            if state not in outcomes:
                raise FieldError("start", f"unknown state {state!r}; {suggest(state, outcomes)}")
        return outcomes


def _reachable(outcomes: dict[str, dict[str, list[TransitionRow]]], starts: list[str]) -> list[str]:
    """The states that can be reached, in the order of the file."""
    queue, seen = list(starts), set(starts)
    for state in queue:
        for rows in outcomes[state].values():
            fresh = {row.to for row in rows if row.to is not None} - seen
            seen |= fresh
            queue += fresh
    return [state for state in outcomes if state in seen]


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
