"""Every built-in agent, and the way from `NAME:option=value` to one of them."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from gridexplore.agents.config import AgentConfig
from gridexplore.agents.user.agent import UserAgentConfig
from gridexplore.agents.user.code import Objects, UserCode, find_code, is_code_label
from gridexplore.errors import FieldError, InputError, suggest
from gridexplore.support import limits
from gridexplore.support.labels import split_options
from gridexplore.support.options import convert, lower_keys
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
    "novelty-dqn": "deep.options:NoveltyDqn",
    "boot-dqn": "deep.options:BootDqn",
    "ddpg": "deep.options:Ddpg",
}


@dataclass(frozen=True)
class AgentChoice:
    label: str  # as the user asked for it
    name: str
    config: AgentConfig

    @property
    def user_code(self) -> UserCode | None:
        """The user's agent, bonus or novelty module, if there is one."""
        values = msgspec.structs.astuple(self.config)
        return next((value for value in values if isinstance(value, UserCode)), None)

    @property
    def runs_user_code(self) -> bool:
        return self.user_code is not None

    @property
    def reference(self) -> str:
        """A label that finds this agent from the current folder, as one from a suite may not."""
        code = self.user_code
        return self.label.replace(code.label, code.reference, 1) if code else self.label

    @property
    def options(self) -> dict[str, Any]:
        """Every option, defaults included."""
        if isinstance(self.config, UserAgentConfig):
            return self.config.options
        options = msgspec.structs.asdict(self.config)
        return {key: value.label if isinstance(value, UserCode) else value for key, value in options.items()}

    def unsupported_reason(self, problem: Problem) -> str | None:
        if reason := self.config.unsupported_reason(problem):
            return reason
        if (needed := self.config.table_bytes(problem)) > limits.AGENT_BYTES:
            return (
                f"its tables would take {needed / 1e9:,.1f} GB, and the limit is {limits.AGENT_BYTES / 1e9:g}"
            )
        return None

    def require_fit(self, problem: Problem, level: str) -> None:
        if reason := self.unsupported_reason(problem):
            others = ", ".join(agents_for(problem))
            raise InputError(f"{self.label} cannot run on {level}: {reason}. These can: {others}")


def config_type(name: str) -> type[AgentConfig]:
    module, _, attribute = AGENTS[name].partition(":")
    config: type[AgentConfig] = getattr(import_module(f"gridexplore.agents.{module}"), attribute)
    return config


def summary(name: str) -> str:
    return (config_type(name).__doc__ or "").splitlines()[0]


def choose_agent(
    text: str, folder: Path = Path(), objects: Objects | None = None, *, one_of_many: bool = False
) -> AgentChoice:
    """Paths start in `folder`. A label found in `objects` stands for that function or class."""
    name, given = split_options(text)
    if is_code_label(name):
        code = find_code(name, folder, objects or {}, given, one_of_many=one_of_many)
        return AgentChoice(text, name, UserAgentConfig(code=code, options=given))
    name = name.lower()
    if name not in AGENTS:
        raise InputError(f"{name}: no such agent; {suggest(name, AGENTS)}")
    try:
        options, hook = lower_keys(given), config_type(name).hook
        if is_code_label(options.get(hook)):
            options[hook] = find_code(options[hook], folder, objects or {}, one_of_many=one_of_many)
        config = convert(options, config_type(name))
        config.check()
        for option, when in config.unused_options().items():
            if options.get(option, "auto") != "auto":
                raise FieldError("", f"{option} only applies {when}")
        return AgentChoice(text, name, config)
    except FieldError as error:
        raise InputError(f"{text}: {error}") from None


def agents_for(problem: Problem) -> list[str]:
    """The built-in agents that can run on a problem with their defaults."""
    return [name for name in AGENTS if not choose_agent(name).unsupported_reason(problem)]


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
    return [name for name in names if not choose_agent(name).unsupported_reason(problem)] or ["q-learning"]
