"""The Python API, on which the command line is built. See docs/python.md."""

import dataclasses
import sys
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gridexplore.errors import InputError
from gridexplore.levels.level import Level
from gridexplore.levels.load import load_level
from gridexplore.support.device_choice import requested_device

if TYPE_CHECKING:
    from gridexplore.experiments.bench import Bench
    from gridexplore.experiments.report import Report
    from gridexplore.runs.metrics import RunMetrics
    from gridexplore.runs.run import Run
    from gridexplore.world.solver import Solution

StrPath = str | PathLike[str]
# A label as on the command line, a class of one's own, or a table such as {"name": "ucb-vi", "bonus": my_bonus}.
AgentSpec = str | Callable[..., Any] | Mapping[str, Any]


def load(level: Level | StrPath) -> Level:
    """A level by name or path, with any options: `load("maze:size=15,seed=3")`."""
    return level if isinstance(level, Level) else load_level(str(level))


def solve(level: Level | StrPath) -> "Solution":
    """The exact solution: see its `optimal_value()` and `state_values(step)`."""
    return load(level).solution


def start(
    level: Level | StrPath,
    agent: AgentSpec,
    episodes: int = 1000,
    seed: int = 0,
    device: str | None = None,
    **options: Any,
) -> "Run":
    """A run that has yet to take a step. Further keywords are the agent's options, as in `bonus=my_bonus`."""
    from gridexplore.agents.registry import choose_agent
    from gridexplore.agents.user.specs import agent_label
    from gridexplore.runs.run import Run

    objects: dict[str, Any] = {}
    choice = choose_agent(agent_label(agent, objects, options), objects=objects)
    return Run.of(load(level), choice, *_checked(episodes, seed), requested_device(device))


def run(
    level: Level | StrPath,
    agent: AgentSpec,
    episodes: int = 1000,
    seed: int = 0,
    device: str | None = None,
    **options: Any,
) -> "Run":
    """A finished run. See its `regret_curve()`, `visits` and `agent.layers(step)`, and `figures`."""
    finished = start(level, agent, episodes, seed, device, **options)
    finished.advance()
    return finished


def watch(
    level: Level | StrPath,
    agents: Sequence[AgentSpec] | AgentSpec = (),
    episodes: int = 1000,
    seed: int = 0,
    device: str | None = None,
) -> None:
    """Race up to four agents in the app, until the user quits. It needs a terminal."""
    from gridexplore.agents.user.specs import agent_label
    from gridexplore.runs.lineup import Lineup

    objects: dict[str, Any] = {}
    labels = [agent_label(agent, objects, {}) for agent in _as_list(agents)]
    lineup = Lineup(load(level), labels, *_checked(episodes, seed), requested_device(device), objects)
    lineup.choices()  # so that a fault is reported before the app starts
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("watch needs a terminal; without one, bench(..., record=FOLDER) saves replays")

    from gridexplore.tui.app import launch
    from gridexplore.tui.screens.watch import WatchScreen

    launch(lambda: WatchScreen(lineup), lineup.device)


def figures(finished: "Run") -> "RunMetrics":
    """A finished run's regret, final regret, suboptimality and the rest."""
    from gridexplore.runs.metrics import metrics_of

    if not finished.finished:
        raise ValueError("the run has not finished; its totals so far are in its `progress`")
    return metrics_of(finished)


def prepare_bench(
    levels: Sequence[Level | StrPath] | Level | StrPath = (),
    agents: Sequence[AgentSpec] | AgentSpec = (),
    *,
    suite: StrPath | None = None,
    max_regret: float | None = None,
    device: str | None = None,
    out: StrPath | None = None,
    record: StrPath | None = None,
    resume: bool = False,
    overwrite: bool = False,
    keep_curves: bool = False,
    on_cluster: bool = False,
    **keys: Any,
) -> "Bench":
    """Check everything, and run nothing. Whatever is given replaces that key of the suite."""
    from gridexplore.agents.user.specs import with_labels
    from gridexplore.experiments.bench import Bench
    from gridexplore.experiments.design import design
    from gridexplore.experiments.overrides import apply_overrides, skip_neural_agents
    from gridexplore.experiments.suite import Suite, read_suite
    from gridexplore.support.files import is_file

    given = {key: value for key, value in keys.items() if value is not None}
    objects: dict[str, Any] = {}
    if levels:
        given["levels"] = [
            each.reference if isinstance(each, Level) else str(each) for each in _as_list(levels)
        ]
    if agents:
        given["agents"] = [with_labels(agent, objects) for agent in _as_list(agents)]
    name = str(suite or ("" if levels or agents else "quick"))
    base, folder = read_suite(name) if name else (Suite(), Path())
    is_built_in = name and not is_file(name)
    base, skipped = skip_neural_agents(base) if is_built_in and not agents else (base, [])
    folders = Path() if levels else folder, Path() if agents else folder
    amended, notes = apply_overrides(base, folder, given, max_regret)
    experiment = design(amended, *folders, requested_device(device), objects, on_cluster=on_cluster)
    experiment = dataclasses.replace(experiment, notes=[*skipped, *notes, *experiment.notes])
    out, record = (Path(path) if path else None for path in (out, record))
    return Bench(
        experiment, out=out, record=record, resume=resume, overwrite=overwrite, keep_curves=keep_curves
    )


def bench(
    levels: Sequence[Level | StrPath] | Level | StrPath = (),
    agents: Sequence[AgentSpec] | AgentSpec = (),
    *,
    episodes: int | None = None,
    seeds: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **more: Any,
) -> "Report":
    """Every agent on every level over many seeds. It also takes `prepare_bench`'s options and a suite's keys."""
    more.setdefault("keep_curves", True)
    return prepare_bench(
        levels, agents, episodes=episodes, seeds=seeds, on_cluster=bool(scheduler), **more
    ).run(jobs, scheduler)


def _as_list(one_or_many: Any) -> list[Any]:
    is_one = isinstance(one_or_many, str | PathLike | Level | Mapping) or callable(one_or_many)
    return [one_or_many] if is_one else list(one_or_many)


def _checked(episodes: int, seed: int) -> tuple[int, int]:
    from gridexplore.experiments.suite import Suite
    from gridexplore.support.options import convert

    convert({"episodes": episodes, "seed": seed}, Suite)
    return int(episodes), int(seed)
