"""Applying the command line's options to a suite."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from gridexplore.agents.deep.devices import NO_TORCH, torch_is_installed
from gridexplore.agents.registry import choose_agent
from gridexplore.experiments.gates import Gate
from gridexplore.experiments.suite import Suite, expand
from gridexplore.support.files import is_file
from gridexplore.support.labels import split_options
from gridexplore.support.options import convert
from gridexplore.support.shell import relative_path


def apply_overrides(
    before: Suite, folder: Path, keys: dict[str, Any], max_regret: float | None
) -> tuple[Suite, list[str]]:
    """Replace these keys in the suite and in its groups, and add any `max_regret` gate. Also return notes.

    A gate for a level or an agent that was replaced is skipped, with a note. If that would leave no gates, none
    is skipped, so that the bench is refused instead of passing unchecked.
    """
    table = msgspec.to_builtins(before)
    table["groups"] = [{key: group[key] for key in group.keys() - keys.keys()} for group in table["groups"]]
    after = convert(table | keys, Suite)
    gates, dropped = [], []
    for old in after.gates:
        new = _with_given_paths(old, folder, keys.get("levels", ()), keys.get("agents", ()))
        wanted = ("levels", old.level, new.level), ("agents", old.agent, new.agent)
        if any(before.has(key, was) and not after.has(key, now) for key, was, now in wanted):
            dropped.append(old)
        else:
            gates.append(new)
    gates += [] if max_regret is None else [convert({"max_regret": max_regret}, Gate)]
    if not gates:
        return after, []
    subjects = dict.fromkeys(gate.subject for gate in dropped)
    return replace(after, gates=tuple(gates)), [f"not run, so not gated: {each}" for each in subjects]


def skip_neural_agents(suite: Suite) -> tuple[Suite, list[str]]:
    """If PyTorch is missing, leave out the neural agents and their gates. Also return a note for each.

    This is for the built-in suites only. A user's own suite must never pass with some of its gates unchecked.
    """
    if torch_is_installed():
        return suite, []
    neural = [label for label in suite.labels("agents") if choose_agent(label).config.neural]
    groups = tuple(
        replace(group, agents=tuple(label for label in expand(group.agents, "agents") if label not in neural))
        for group in suite.all_groups()
    )
    gates = tuple(gate for gate in suite.gates if gate.agent not in neural)
    return replace(suite, groups=groups, gates=gates), [f"skipping {label}: {NO_TORCH}" for label in neural]


def _with_given_paths(gate: Gate, folder: Path, levels: list[str], agents: list[str]) -> Gate:
    """Rewrite a gate's paths to match those on the command line.

    A suite's paths start in the suite's folder, but the command line's start in the current folder.
    """
    rival = _same_file(gate.beats, folder, agents)
    if agents and not rival and is_file(str(path := folder / _file_of(gate.beats))):
        rival = relative_path(path) + gate.beats.removeprefix(_file_of(gate.beats))
    return replace(
        gate,
        level=_same_file(gate.level, folder, levels) or gate.level,
        agent=_same_file(gate.agent, folder, agents) or gate.agent,
        beats=rival or gate.beats,
    )


def _same_file(wanted: str, folder: Path, labels: list[str]) -> str | None:
    """If one of the labels names the same file as `wanted`, return `wanted` with that label's path."""
    own = folder / _file_of(wanted)
    for file in map(_file_of, labels if is_file(str(own)) else ()):
        if is_file(file) and own.samefile(file):
            return file + wanted.removeprefix(_file_of(wanted))
    return None


def _file_of(label: str) -> str:
    return split_options(label)[0].partition("::")[0]
