"""How an agent describes itself: its options, the levels that suit it, and how it is made."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.protocol import Agent
from gridexplore.options import Schema, doc
from gridexplore.world.problem import Problem

Preset = Annotated[Literal["default", "textbook"], doc("textbook keeps the printed estimator and constants")]
_USUAL_DELTA = 0.05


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


class ConfidentRecipe(Recipe, frozen=True, kw_only=True):
    """A method whose printed bonus holds with a stated confidence."""

    delta: Annotated[float, Meta(gt=0, lt=1), doc("textbook: δ, the chance that a bound may fail")] = (
        _USUAL_DELTA
    )
    preset: Preset = "default"

    @property
    def textbook(self) -> bool:
        return self.preset == "textbook"

    def __post_init__(self) -> None:
        if self.delta != _USUAL_DELTA and not self.textbook:
            raise ValueError("delta only applies with preset=textbook")
