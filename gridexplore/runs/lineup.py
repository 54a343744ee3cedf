"""The settings of a race: its level, agents, episodes, seed and device."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gridexplore.errors import InputError
from gridexplore.levels.level import Level
from gridexplore.support import limits
from gridexplore.support.device_choice import requested_device

if TYPE_CHECKING:
    from gridexplore.agents.registry import AgentChoice


@dataclass(frozen=True)
class Lineup:
    level: Level
    agents: Sequence[str] = ()  # if empty, the first of the level's usual agents
    episodes: int = 1000
    seed: int = 0
    device: str = field(default_factory=requested_device)
    objects: Mapping[str, Any] = field(default_factory=dict)  # functions and classes that labels stand for

    def choices(self) -> list["AgentChoice"]:
        """The agents, checked against the level. This loads Numba."""
        from gridexplore.agents.deep.devices import check_device
        from gridexplore.agents.registry import choose_agent, usual_agents

        if len(self.agents) > limits.RACERS:
            raise InputError(
                f"a race has up to {limits.RACERS} agents, not {len(self.agents)}; bench takes more"
            )
        problem = self.level.world.problem(self.episodes)
        choices = [
            choose_agent(label, objects=self.objects) for label in self.agents or usual_agents(problem)[:1]
        ]
        for choice in choices:
            choice.require_fit(problem, self.level.label)
        check_device(self.device)
        return choices
