"""An experiment is what a bench runs: its entries, the settings that they share, and its gates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from gridexplore.agents.registry import AgentChoice
from gridexplore.experiments.gates import Gate
from gridexplore.levels.level import Level
from gridexplore.world.problem import Problem


@dataclass(frozen=True, eq=False)
class Entry:
    """One agent on one level for a number of episodes. It becomes one row of the results."""

    level: Level
    agent: AgentChoice
    episodes: int
    is_yardstick: bool = False  # it runs only so that a gate can compare with it

    @cached_property
    def problem(self) -> Problem:
        return self.level.problem(self.episodes)

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "problem"}

    def __str__(self) -> str:
        return f"{self.agent.label} on {self.level.label}"


@dataclass(frozen=True)
class Settings:
    seeds: range = range(10)
    device: str = "cpu"  # "auto" only on a cluster, where each worker chooses
    policy_regret: bool = False
    tolerance: float | None = None  # the ε of ε-optimal, if that is to be measured
    time_limit: float | None = None  # seconds for each run
    gpus: tuple[str, ...] = ("",)  # each as CUDA_VISIBLE_DEVICES names it, or "" for the only one

    @property
    def evaluates_policies(self) -> bool:
        return self.policy_regret or self.tolerance is not None


@dataclass(frozen=True)
class Experiment:
    entries: Sequence[Entry]
    settings: Settings
    gates: Sequence[Gate] = ()
    notes: Sequence[str] = ()  # for the user to read before it runs


def gated_entries(gate: Gate, entries: Sequence[Entry]) -> list[Entry]:
    """The entries that a gate applies to. The agent to beat is left out, unless there is no other."""
    named = [
        entry
        for entry in entries
        if Gate.names(gate.level, entry.level.label)
        and Gate.names(gate.agent, entry.agent.label)
        and not entry.is_yardstick
    ]
    return [entry for entry in named if entry.agent.label != gate.beats] or named
