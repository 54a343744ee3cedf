"""The Python API, on which the command line is built. See docs/python.md."""

import dataclasses
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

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


def load(level: Level | StrPath) -> Level:
    """A level by name or path, with any options: `load("maze:size=15,seed=3")`."""
    return level if isinstance(level, Level) else load_level(str(level))


def solve(level: Level | StrPath) -> "Solution":
    """The exact solution: see its `optimal_value()` and `state_values(step)`."""
    return load(level).solution


def start(
    level: Level | StrPath,
    agent: str | Callable[..., Any],
    episodes: int = 1000,
    seed: int = 0,
    device: str | None = None,
) -> "Run":
    """A run that has yet to take a step. The agent is a label as on the command line, or a class of one's own."""
    from gridexplore.agents.registry import choose_agent
    from gridexplore.agents.user.code import label_object
    from gridexplore.experiments.suite import Suite
    from gridexplore.runs.run import Run
    from gridexplore.support.options import convert

    convert({"episodes": episodes, "seed": seed}, Suite)
    objects: dict[str, Any] = {}
    choice = choose_agent(agent if isinstance(agent, str) else label_object(agent, objects), objects=objects)
    return Run.of(load(level), choice, int(episodes), int(seed), requested_device(device))


def run(
    level: Level | StrPath,
    agent: str | Callable[..., Any],
    episodes: int = 1000,
    seed: int = 0,
    device: str | None = None,
) -> "Run":
    """A finished run. See its `regret_curve()`, `visits` and `agent.layers(step)`, and `figures`."""
    finished = start(level, agent, episodes, seed, device)
    while not finished.finished:
        finished.advance(100_000)  # compiled code cannot be interrupted, so it returns now and then
    return finished


def figures(finished: "Run") -> "RunMetrics":
    """A finished run's regret, final regret, suboptimality and the rest."""
    from gridexplore.runs.metrics import metrics_of

    if not finished.finished:
        raise ValueError("the run has not finished; its totals so far are in its `progress`")
    return metrics_of(finished)


def prepare_bench(
    levels: Sequence[Level | StrPath] | Level | StrPath = (),
    agents: Sequence[str] | str = (),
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
    from gridexplore.experiments.bench import Bench
    from gridexplore.experiments.design import design
    from gridexplore.experiments.overrides import apply_overrides, skip_neural_agents
    from gridexplore.experiments.suite import Suite, read_suite
    from gridexplore.support.files import is_file

    given = {key: value for key, value in keys.items() if value is not None}
    for key, labels in (("levels", levels), ("agents", agents)):
        if labels:
            is_one = isinstance(labels, str | PathLike | Level | type)
            given[key] = [_label(labels)] if is_one else list(map(_label, cast(Sequence[Any], labels)))
    name = str(suite or ("" if levels or agents else "quick"))
    base, folder = read_suite(name) if name else (Suite(), Path())
    is_built_in = name and not is_file(name)
    base, skipped = skip_neural_agents(base) if is_built_in and not agents else (base, [])
    folders = Path() if levels else folder, Path() if agents else folder
    amended, notes = apply_overrides(base, folder, given, max_regret)
    experiment = design(amended, *folders, requested_device(device), {}, on_cluster=on_cluster)
    experiment = dataclasses.replace(experiment, notes=[*skipped, *notes, *experiment.notes])
    out, record = (Path(path) if path else None for path in (out, record))
    return Bench(
        experiment, out=out, record=record, resume=resume, overwrite=overwrite, keep_curves=keep_curves
    )


def _label(named: object) -> str:
    if isinstance(named, type):
        name = named.__name__
        raise InputError(f"{name}: a bench's workers need the class in a file; pass 'FILE.py::{name}'")
    return named.reference if isinstance(named, Level) else str(named)


def bench(
    levels: Sequence[Level | StrPath] | Level | StrPath = (),
    agents: Sequence[str] | str = (),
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
