"""What planners share: learning a model, and acting greedily on the plan made before each episode."""

import math
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.random import Generator

from gridexplore.agents.choosing import greedy_choice, greedy_policy
from gridexplore.agents.protocol import Layers
from gridexplore.agents.tabular.planning import Model, Plan, all_q, blank_plan, state_q
from gridexplore.support.arrays import Floats, Ints
from gridexplore.support.jit import jitable, method
from gridexplore.world.problem import Problem

Own = TypeVar("Own")


class Planner(NamedTuple, Generic[Own]):
    """A method is a subclass with its own `begin_episode`, and whatever else it needs in `own`."""

    model: Model
    plan: Plan
    episode: Ints  # one number: how many have begun
    states: int
    q: Floats  # [action], scratch
    rng: Generator
    own: Own

    @classmethod
    def blank(cls, problem: Problem, rng: Generator, model: Model, own: Own, textbook: bool = False) -> Self:
        plan, episode = blank_plan(problem, textbook), np.zeros(1, np.int64)
        return cls(model, plan, episode, problem.states, np.zeros(problem.actions), rng, own)

    @method
    def begin_episode(self) -> None:
        raise NotImplementedError

    @method
    def act(self, step: int, state: int) -> int:
        state_q(self.plan, step, state, self.q)
        return greedy_choice(self.q, self.rng)

    @method
    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        record_step(self, step, state, action, reward, self.states if ended else next_state)

    def layers(self, step: int) -> Layers:
        layers = self.layers_with("bonus", step)
        estimate = np.minimum(layers["estimate"], layers["value"])  # luck can carry it past what is possible
        return layers | {"estimate": estimate, "bonus": layers["value"] - estimate}

    def layers_with(self, addition: str, step: int) -> Layers:
        """The layers of the plan, with this name for what the method adds to its estimates."""
        value, estimate = (
            self.by_state(all_q(self.plan, slice(step, step + 1))[0]),
            self.by_state(self.plan.mean[step]),
        )
        tries = self.by_state(self.plan.tries[min(step, len(self.plan.tries) - 1)])
        return {
            "value": value,
            "estimate": estimate,
            addition: value - estimate,
            "uncertainty": 1 / np.sqrt(1 + np.maximum(tries, 0)),
            "count": tries,
        }

    def by_state(self, by_pair: Floats) -> Floats:
        """[..., pair] as [..., state, action]."""
        return by_pair.reshape(*by_pair.shape[:-1], -1, self.states).swapaxes(-1, -2)

    def policy(self) -> Floats | None:
        return greedy_policy(self.by_state(all_q(self.plan)))

    def recommend(self) -> Floats:
        """The best policy in the learned model, with no bonus, and shunning what it has not tried."""
        plan = self.plan
        sober = plan._replace(
            pull=np.zeros_like(plan.pull),
            offset=np.where(self.model.tries > 1e-3, 0, -math.inf),
            tries=np.empty_like(plan.tries),
            mean=np.empty_like(plan.mean),
            v=np.zeros_like(plan.v),
            followed=plan.followed[:0],
            hope=plan.hope.copy(),
        )
        self.model.solve(sober, 0)
        return greedy_policy(self.by_state(all_q(sober)))


@jitable
def record_step(
    agent: Planner[Own], step: int, state: int, action: int, reward: float, successor: int
) -> float:
    """Add a step to the model, and give the tries that its pair now has."""
    stage, pair = min(step, len(agent.model.tries) - 1), action * agent.states + state
    agent.model.record(stage, pair, reward, successor)
    tries: float = agent.model.tries[stage, pair]
    return tries


@jitable
def neglect(episode: int, unknowns: int, tries: float) -> float:
    """MOSS's term, max(0, ln(t / (unknowns·n))): nothing while data is scarce, and unbounded after."""
    return math.log(episode / (unknowns * tries)) if episode > unknowns * tries > 0 else 0.0


@jitable
def imagined_tries(randomness: float, neglected: float, tries: float) -> float:
    """How many tries that went as well as possible to add to a pair's real ones.

    Where nothing has ever varied, one real try is nearly proof. Neglect L adds about 3L/4 to a well-tried
    pair and far more to a barely tried one, as a KL bound would, so that one bad draw cannot bury it.
    """
    for_neglect = tries * math.expm1(min(0.75 * neglected / tries, 30.0)) if neglected > 0 else 0.0
    return 0.03 + 3 * randomness**3 + for_neglect


def planner_bytes(problem: Problem, textbook: bool) -> int:
    """The plan, the recommendation made from it, and a model of counts."""
    pairs, stages = problem.states * problem.actions, problem.horizon if textbook else 1
    return pairs * (48 * problem.horizon + stages * (64 + 32 * problem.branching))
