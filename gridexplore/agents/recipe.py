"""How an agent describes itself: its options, the levels that suit it, and how it is made."""

from typing import Annotated, ClassVar, Literal

from numpy.random import Generator

from gridexplore.agents.protocol import Agent
from gridexplore.options import Schema, doc
from gridexplore.world.problem import Problem

Preset = Annotated[Literal["default", "textbook"], doc("textbook keeps the printed estimator and constants")]


class Recipe(Schema, frozen=True, kw_only=True):
    """An agent's options. The first line of a subclass's docstring is the agent's summary."""

    neural: ClassVar[bool] = False  # if so, it is a `deep.recipe.NeuralRecipe`

    def objection(self, problem: Problem) -> str | None:
        """Why the agent cannot run on this problem, if it cannot."""
        return None

    def table_bytes(self, problem: Problem) -> int:
        """Roughly the memory that `build` would take."""
        return 32 * problem.states * problem.actions

    def build(self, problem: Problem, rng: Generator) -> Agent:
        raise NotImplementedError

    def build_on(self, device: str, problem: Problem, rng: Generator) -> Agent:
        """`build`, on a device such as "auto" or "cuda". Only neural agents heed it."""
        return self.build(problem, rng)
