"""Every built-in agent, and the way from `NAME:option=value` to one of them."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from gridexplore import limits
from gridexplore.agents.own import ClassRecipe, OwnRecipe, read_own_agent
from gridexplore.agents.recipe import Recipe
from gridexplore.errors import FieldError, InputError, suggest
from gridexplore.options import convert, split_options
from gridexplore.world.problem import Problem

# Modules load on demand, so that a run pays only for its own agents.
AGENTS = {
    "random": "uniform:Random",
    "greedy": "bandit.eps_greedy:Greedy",
    "eps-greedy": "bandit.eps_greedy:EpsGreedy",
    "optimistic": "bandit.eps_greedy:Optimistic",
    "ucb": "bandit.ucb:Ucb",
    "ucb1": "bandit.ucb1:Ucb1",
    "kl-ucb": "bandit.kl_ucb:KlUcb",
    "sw-ucb": "bandit.sw_ucb:SwUcb",
    "thompson": "bandit.thompson:Thompson",
    "beta-thompson": "bandit.beta_thompson:BetaThompson",
    "lin-ucb": "linear.lin_ucb:LinUcb",
    "lin-thompson": "linear.lin_thompson:LinThompson",
    "q-learning": "tabular.q_learning:QLearning",
    "sarsa": "tabular.sarsa:Sarsa",
    "ucb-q": "tabular.ucb_q:UcbQ",
    "ucb-vi": "tabular.ucb_vi:UcbVi",
    "ucb-vi-replan": "tabular.ucb_vi_replan:UcbViReplan",
    "ps-vi": "tabular.ps_vi:PsVi",
    "psrl": "tabular.psrl:Psrl",
    "lsvi-ucb": "linear.lsvi_ucb:LsviUcb",
    "oppo": "linear.oppo:Oppo",
    "dqn": "deep.options:Dqn",
    "rnd-dqn": "deep.options:RndDqn",
    "count-dqn": "deep.options:CountDqn",
    "icm-dqn": "deep.options:IcmDqn",
    "boot-dqn": "deep.options:BootDqn",
    "ddpg": "deep.options:Ddpg",
}


@dataclass(frozen=True)
class AgentChoice:
    label: str  # as the user asked for it
    name: str
    recipe: Recipe

    @property
    def is_own(self) -> bool:
        return isinstance(self.recipe, OwnRecipe)

    @property
    def reference(self) -> str:
        """A label that finds this agent from the current folder, as one from a suite may not."""
        if isinstance(self.recipe, OwnRecipe):
            return os.path.relpath(self.recipe.path) + self.label[self.label.index("::") :]
        return self.label

    @property
    def options(self) -> dict[str, Any]:
        """Every option, defaults included."""
        return (
            self.recipe.options if isinstance(self.recipe, OwnRecipe) else msgspec.structs.asdict(self.recipe)
        )

    def objection(self, problem: Problem) -> str | None:
        if reason := self.recipe.objection(problem):
            return reason
        if (needed := self.recipe.table_bytes(problem)) > limits.AGENT_BYTES:
            return (
                f"its tables would take {needed / 1e9:,.1f} GB, and the limit is {limits.AGENT_BYTES / 1e9:g}"
            )
        return None

    def require_fit(self, problem: Problem, level: str) -> None:
        if reason := self.objection(problem):
            others = ", ".join(agents_for(problem))
            raise InputError(f"{self.label} cannot run on {level}: {reason}. These can: {others}")


def recipe_type(name: str) -> type[Recipe]:
    module, _, attribute = AGENTS[name].partition(":")
    recipe: type[Recipe] = getattr(import_module(f"gridexplore.agents.{module}"), attribute)
    return recipe


def summary(name: str) -> str:
    return (recipe_type(name).__doc__ or "").splitlines()[0]


def choose_agent(text: str, folder: Path = Path(), *, one_of_many: bool = False) -> AgentChoice:
    name, options = split_options(text)
    if "::" in name or name.endswith(".py"):
        return AgentChoice(text, name, read_own_agent(name, options, folder, one_of_many))
    name = name.lower()
    if name not in AGENTS:
        raise InputError(f"{name}: no such agent; {suggest(name, AGENTS)}")
    try:
        return AgentChoice(text, name, convert(options, recipe_type(name)))
    except FieldError as error:
        raise InputError(f"{text}: {error}") from None


def choose_class(agent_class: Callable[..., Any]) -> AgentChoice:
    name = getattr(agent_class, "__name__", "own agent")
    return AgentChoice(name, name, ClassRecipe(agent_class=agent_class))


def agents_for(problem: Problem) -> list[str]:
    """The built-in agents that can run on a problem with their defaults."""
    return [name for name in AGENTS if not choose_agent(name).objection(problem)]


def usual_agents(problem: Problem) -> list[str]:
    """Chance, optimism and sampling, in the forms that suit a problem. The best for a first look is first."""
    if problem.features is not None:
        names = (
            ["lin-ucb", "lin-thompson", "ucb1"] if problem.horizon == 1 else ["lsvi-ucb", "oppo", "ucb-vi"]
        )
    else:
        names = (
            ["ucb1", "thompson", "eps-greedy"] if problem.horizon == 1 else ["ucb-vi", "ps-vi", "q-learning"]
        )
    return [name for name in names if not choose_agent(name).objection(problem)] or ["q-learning"]
