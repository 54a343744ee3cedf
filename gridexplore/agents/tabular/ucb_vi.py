"""UCB-VI (Azar, Osband and Munos 2017): plan in the learned model, with a bonus for what is little known.

Before each episode, value iteration goes from the last step h to the first:

    Q_h(s, a) = r̂(s, a) + (P̂·V_{h+1})(s, a) + b(s, a),    clipped to the returns that are possible
    V_h(s) = max_a Q_h(s, a)

This file has Q, in its printed form and in its default form. planner.py has the counts, r̂, P̂, the loop
over h, V and the greedy action. In the code, `s` is not the state but the *statistics* of one state and
action: `s.mean` is r̂ + P̂·V_{h+1}, and `s.n` counts its tries. The step h is counted from 0.
"""

import math
from typing import Annotated, ClassVar

from numpy.random import Generator

from gridexplore.agents.bonus_hook import Bonus, create_bonus, require_bonus_name
from gridexplore.agents.config import USUAL_DELTA, AgentConfig, Delta, Hook, Preset
from gridexplore.agents.stats import Stats
from gridexplore.agents.tabular.bonuses import BONUSES
from gridexplore.agents.tabular.engine.sparse_model import sparse_model_bytes
from gridexplore.agents.tabular.engine.tables import Model, ReturnBounds, plan_bytes
from gridexplore.agents.tabular.planner import Planner, pooled_model, printed_model, slight_discount
from gridexplore.agents.user.code import UserCode
from gridexplore.support.options import NonNegative, doc
from gridexplore.world.problem import Problem


class PrintedUcbViAgent(Planner):
    """The form that is printed in textbooks (`preset=textbook`).

    Its bonus is so large that every action ties for a very long time.
    """

    def __init__(self, problem: Problem, rng: Generator, model: Model, c: float, delta: float) -> None:
        super().__init__(problem, rng, model, gamma=1.0, bounds=ReturnBounds.printed(problem), delta=delta)
        self.c = c

    def bonus(self, s: Stats) -> float:
        """b = C·H·√(S·ln(S·A·H·T/δ) / (1 + n)), times the width of the rewards' range."""
        confidence = math.log(float(s.states) * s.actions * s.horizon * s.episodes / s.delta)
        return self.c * s.reward_width * s.horizon * math.sqrt(s.states * confidence / (1 + s.n))

    def q_value(self, s: Stats) -> float:
        """Q = r̂ + P̂·V′ + b, truncated to [v_min, v_max], which is [0, H - h] for rewards in [0, 1]."""
        return min(max(s.mean + self.bonus(s), s.v_min), s.v_max)


class UcbViAgent(Planner):
    """The default. Its bonus b is any function of `s`: a user's own, or one from bonuses.py such as 1/√n."""

    def __init__(
        self, problem: Problem, rng: Generator, model: Model, c: float, delta: float, bonus: Bonus
    ) -> None:
        super().__init__(problem, rng, model, slight_discount(problem), ReturnBounds.of(problem), delta)
        self.c, self.bonus, self.reads_variance = c, bonus, bonus.reads_variance

    def q_value(self, s: Stats) -> float:
        """Q = min(v_max, r̂ + γ·P̂·V′ + c·b). An untried pair is worth v_max, the highest possible return."""
        return s.v_max if s.n == 0 else min(s.v_max, s.mean + self.c * self.bonus.of(s))

    def weights(self, s: Stats) -> tuple[float, float]:
        """A bonus may work two numbers out once a plan, to save time at each step."""
        return self.bonus.weights(s)

    def check_step(self, h: int) -> None:
        self.bonus.check(self.q[h])


class BonusConfig(AgentConfig, frozen=True, kw_only=True):
    """The options of a planner with a bonus."""

    hook: ClassVar[str] = "bonus"

    bonus: Annotated[Hook, doc("adaptive, hoeffding, bernstein, or your own as FILE.py::name")] = "adaptive"
    c: Annotated[NonNegative | None, doc("Multiplies the bonus; each bonus has a default that works")] = None
    delta: Annotated[Delta, doc("δ, for the printed bonus or your own")] = USUAL_DELTA

    def check(self) -> None:
        require_bonus_name(self.bonus, BONUSES)

    def unused_options(self) -> dict[str, str]:
        return {} if isinstance(self.bonus, UserCode) else {"delta": "with preset=textbook or your own bonus"}

    def scaled_bonus(self) -> tuple[float, float, Bonus]:
        """c, δ and the bonus."""
        source, c = (self.bonus, 1.0) if isinstance(self.bonus, UserCode) else BONUSES[self.bonus.lower()]
        return c if self.c is None else self.c, self.delta, create_bonus(source)


class UcbVi(BonusConfig, frozen=True, kw_only=True):
    """Plans before each episode as if whatever it knows little about were as good as can be."""

    preset: Preset = "default"

    def unused_options(self) -> dict[str, str]:
        return {"bonus": "with preset=default"} if self.preset == "textbook" else super().unused_options()

    def table_bytes(self, problem: Problem) -> int:
        stages = problem.horizon if self.preset == "textbook" else 1
        return plan_bytes(problem) + sparse_model_bytes(problem, stages)

    def create_model(self, problem: Problem) -> Model:
        return printed_model(problem) if self.preset == "textbook" else pooled_model(problem)

    def build(self, problem: Problem, rng: Generator) -> Planner:
        model = self.create_model(problem)
        if self.preset == "textbook":
            return PrintedUcbViAgent(problem, rng, model, 1.0 if self.c is None else self.c, self.delta)
        return UcbViAgent(problem, rng, model, *self.scaled_bonus())
