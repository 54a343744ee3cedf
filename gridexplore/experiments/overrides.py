"""A suite as the command line's options change it."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from gridexplore.experiments.gates import Gate
from gridexplore.experiments.suite import Suite
from gridexplore.support.files import is_file
from gridexplore.support.labels import split_options
from gridexplore.support.options import convert


def apply_overrides(
    before: Suite, folder: Path, keys: dict[str, Any], max_regret: float | None
) -> tuple[Suite, list[str]]:
    """The suite with these keys replaced, in its groups too, and maybe with one more gate; and notes on that.

    Gates for the levels and agents that were replaced go with them, unless that would leave none.
    """
    table = msgspec.to_builtins(before)
    table["groups"] = [{key: group[key] for key in group.keys() - keys.keys()} for group in table["groups"]]
    after = convert(table | keys, Suite)
    gates, dropped = [], []
    for old in after.gates:
        new = _respelt(old, folder, keys.get("levels", ()), keys.get("agents", ()))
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


def _respelt(gate: Gate, folder: Path, levels: list[str], agents: list[str]) -> Gate:
    """A suite's paths start in its folder, and those of the levels and agents given here in the current one."""
    rival = _same_file(gate.beats, folder, agents)
    if agents and not rival and is_file(str(path := folder / _file_of(gate.beats))):
        rival = os.path.relpath(path) + gate.beats.removeprefix(_file_of(gate.beats))
    return replace(
        gate,
        level=_same_file(gate.level, folder, levels) or gate.level,
        agent=_same_file(gate.agent, folder, agents) or gate.agent,
        beats=rival or gate.beats,
    )


def _same_file(wanted: str, folder: Path, labels: list[str]) -> str | None:
    """`wanted`, with its file spelt as one of the labels spells it."""
    own = folder / _file_of(wanted)
    for file in map(_file_of, labels if is_file(str(own)) else ()):
        if is_file(file) and own.samefile(file):
            return file + wanted.removeprefix(_file_of(wanted))
    return None


def _file_of(label: str) -> str:
    return split_options(label)[0].partition("::")[0]
