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
_USUAL_DELTA = 0.05


class AgentConfig(Schema, frozen=True, kw_only=True):
    """An agent's options. The first line of a subclass's docstring is the agent's summary."""

    neural: ClassVar[bool] = False  # if so, it is a `deep.config.NeuralConfig`
    hook: ClassVar[str] = ""  # the option, of type `Hook`, that may name a user's function or class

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


class ConfidentConfig(AgentConfig, frozen=True, kw_only=True):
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
