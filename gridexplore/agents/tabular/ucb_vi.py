"""UCB-VI (Azar, Osband and Munos 2017): plan in the learned model with a bonus, once an episode.

The printed bonus is C·H·sqrt(S·ln(S·A·H·T/δ) / (1 + n)), with counts kept apart by step. The default pools
the counts and, with L the neglect of a pair, k = c·`imagined_tries` and s any Gaussian noise on rewards, adds

    (hope - estimate)·k/(n + k) + c·sqrt((Var[r + V′]/8 + s²)·L/n).

This is a heuristic without a proof. Its first term imagines k more tries that went as well as possible.
The variance is taken once, from the last plan's values at the first step.
"""

import math
from typing import Annotated, NamedTuple

from numpy.random import Generator

from gridexplore.agents.config import ConfidentConfig
from gridexplore.agents.tabular.counts import blank_counts
from gridexplore.agents.tabular.planner import Planner, imagined_tries, neglect, planner_bytes
from gridexplore.agents.tabular.planning import Model, Plan
from gridexplore.support.jit import jitable, method
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class Optimism(NamedTuple):
    c: float
    unknowns: int  # how many things there are to learn about: pairs, or features
    noise: float  # the known deviation of Gaussian rewards, or 0
    textbook: bool


@jitable
def set_bonuses(plan: Plan, model: Model, episode: int, optimism: Optimism) -> None:
    c, unknowns, noise, textbook = optimism
    if textbook:
        for stage in range(len(plan.offset)):
            for pair in range(plan.offset.shape[1]):
                plan.offset[stage, pair] = c / math.sqrt(1 + model.tries[stage, pair])
        return
    tries, pull, offset, randomness = model.tries[0], plan.pull[0], plan.offset[0], model.randomness()
    imagined = c * imagined_tries(randomness, 0.0, 1.0)
    for pair in range(len(tries)):
        pull[pair] = imagined / (tries[pair] + imagined) if tries[pair] > 0 else 1.0
    if episode <= unknowns:  # too early for anything to be neglected
        return
    model.variances(plan.v[1], offset)
    for pair in range(len(tries)):
        n, variance, offset[pair] = tries[pair], offset[pair], 0.0
        if 0 < unknowns * n < episode:
            neglected = neglect(episode, unknowns, n)
            imagined = c * imagined_tries(randomness, neglected, n)
            pull[pair], offset[pair] = (
                imagined / (n + imagined),
                c * math.sqrt((variance / 8 + noise**2) * neglected / n),
            )


class UcbViAgent(Planner[Optimism]):
    @method
    def begin_episode(self) -> None:
        self.episode[0] += 1
        set_bonuses(self.plan, self.model, self.episode[0], self.own)
        self.model.solve(self.plan, 0)


class UcbVi(ConfidentConfig, frozen=True, kw_only=True):
    """Plans before each episode as if whatever it knows little about were as good as can be."""

    c: Annotated[NonNegative, doc("Multiplies the bonus")] = 1.0

    def optimism(self, problem: Problem, unknowns: int | None = None) -> Optimism:
        pairs, c = problem.states * problem.actions, self.c
        if self.textbook:
            confidence = math.log(pairs * problem.horizon * problem.episodes / self.delta)
            c *= problem.reward_width * problem.horizon * math.sqrt(problem.states * confidence)
        return Optimism(c, unknowns or pairs, float(problem.bounds.noise), self.textbook)

    def table_bytes(self, problem: Problem) -> int:
        return planner_bytes(problem, self.textbook)

    def build(self, problem: Problem, rng: Generator) -> Planner[Optimism]:
        model = blank_counts(problem, self.textbook)
        return UcbViAgent.blank(problem, rng, model, self.optimism(problem), self.textbook)
