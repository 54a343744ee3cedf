"""How an agent describes itself: its options, the levels that suit it, and how it is made."""

from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta
from numpy.random import Generator

from gridexplore.agents.protocol import Agent
from gridexplore.support.options import Schema, doc
from gridexplore.world.observations import Observations
from gridexplore.world.problem import Problem

Preset = Annotated[Literal["default", "textbook"], doc("textbook keeps the printed estimator and constants")]
Hook = Any  # a built-in's name or a `UserCode`, which msgspec cannot express as a union
Delta = Annotated[float, Meta(gt=0, lt=1)]
USUAL_DELTA = 0.05


class AgentConfig(Schema, frozen=True, kw_only=True):
    """An agent's options. The first line of a subclass's docstring is the agent's summary."""

    neural: ClassVar[bool] = False  # if so, it is a `deep.config.NeuralConfig`
    hook: ClassVar[str] = ""  # the option, of type `Hook`, that may name a user's function or class

    def check(self) -> None:
        """Raise a FieldError for a value that the options' types let through."""

    def unused_options(self) -> dict[str, str]:
        """The options that these settings would ignore, each with the settings under which it applies."""
        return {}

    def unsupported_reason(self, problem: Problem) -> str | None:
        """Why the agent cannot run on this problem, if it cannot."""
        return None

    def table_bytes(self, problem: Problem) -> int:
        """Roughly the memory that `build` would take."""
        return 32 * problem.states * problem.actions

    def build(self, problem: Problem, rng: Generator) -> Agent:
        raise NotImplementedError

    def build_with(self, problem: Problem, rng: Generator, observations: Observations, device: str) -> Agent:
        """`build`, for the agents that also need a source of observations or a device."""
        return self.build(problem, rng)
