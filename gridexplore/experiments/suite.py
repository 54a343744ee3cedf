"""Suite files, which list the levels, agents, options and seeds of a bench, and its gates."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from gridexplore.errors import FieldError, InputError, suggest
from gridexplore.experiments.gates import Gate
from gridexplore.levels.catalogue import builtin_files
from gridexplore.support import limits
from gridexplore.support.files import is_file
from gridexplore.support.labels import is_option_value, join_options, split_options
from gridexplore.support.options import NonNegative, Positive, Schema, Seed, convert, without_version
from gridexplore.support.textfiles import parse_toml, place_in_toml, read_text

Episodes = Annotated[int, Meta(ge=1, le=limits.EPISODES)]
# A label, or a table of `name` and options. In a table, a list means one run for each of its values.
Sweep = str | dict[str, Any]


class Group(Schema, frozen=True, kw_only=True):
    """Every agent runs on every level."""

    levels: tuple[Sweep, ...] = ()
    agents: tuple[Sweep, ...] = ()
    episodes: Episodes | Annotated[tuple[Episodes, ...], Meta(min_length=1)] | None = None


class Suite(Group, frozen=True, kw_only=True):
    description: str = ""
    groups: tuple[Group, ...] = ()  # a key that a group leaves out comes from the suite
    seeds: Annotated[int, Meta(ge=1, le=limits.RUNS)] = 10
    seed: Seed = 0
    shuffle: bool = False
    policy_regret: bool = False
    epsilon_optimal: NonNegative | None = None
    time_limit: Positive | None = None
    gates: tuple[Gate, ...] = ()

    def all_groups(self) -> list[Group]:
        return [
            Group(
                levels=group.levels or self.levels,
                agents=group.agents or self.agents,
                episodes=group.episodes or self.episodes,
            )
            for group in self.groups or (self,)
        ]

    def labels(self, key: str) -> list[str]:
        """The labels of all its levels or of all its agents. `key` is "levels" or "agents"."""
        return [label for group in self.all_groups() for label in expand(getattr(group, key), key)]

    def has(self, key: str, wanted: str) -> bool:
        return any(Gate.names(wanted, label) for label in self.labels(key))


def read_suite(name: str) -> tuple[Suite, Path]:
    """Read a file or a built-in suite. Also return the folder that its paths are relative to."""
    builtins = builtin_files("suites")
    if not is_file(name) and name.lower() not in builtins:
        raise InputError(f"{name}: no such file or built-in suite; {suggest(name, builtins)}")
    text = ""
    try:
        text = read_text(Path(name) if is_file(name) else builtins[name.lower()])
        table = without_version(parse_toml(text))
        if "kind" in table:
            raise InputError(f"this is a level, not a suite; pass it as -l {name}")
        suite = convert(table, Suite)
        _check_gates(suite)
    except FieldError as error:
        raise InputError(f"{name}{place_in_toml(text, error)}: {error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return suite, Path(name).parent


def expand(sweeps: tuple[Sweep, ...], key: str) -> list[str]:
    """A label for every combination of the swept options."""
    labels = []
    for label in (label for sweep in sweeps for label in _points(sweep, key)):
        labels.append(label)
        limits.refuse_above(limits.ENTRIES, len(labels), key)
    return list(dict.fromkeys(labels))


def _points(sweep: Sweep, key: str) -> Iterator[str]:
    if isinstance(sweep, str):
        yield sweep
        return
    axes = {option: values if isinstance(values, list) else [values] for option, values in sweep.items()}
    for option, values in axes.items():
        if not values or not is_option_value(values):
            raise FieldError(key, f"{option} must be a value or a list of values")
    if not (names := axes.pop(next((option for option in axes if option.lower() == "name"), ""), None)):
        raise FieldError(key, 'a table here needs a name, as in { name = "ucb-vi", c = [0.5, 1] }')
    for text, *point in product(names, *axes.values()):
        name, options = split_options(str(text))
        yield join_options(name, options | dict(zip(axes, point, strict=True)))


def _check_gates(suite: Suite) -> None:
    """Refuse a gate with a misspelt name, which would otherwise always pass."""
    levels, agents = suite.labels("levels"), suite.labels("agents")
    for index, gate in enumerate(suite.gates):
        for key, wanted, labels in (("level", gate.level, levels), ("agent", gate.agent, agents)):
            if wanted and labels and not any(Gate.names(wanted, label) for label in labels):
                cause = f"the suite has no {key} {wanted!r}; {suggest(wanted, labels)}"
                raise FieldError(f"gates[{index}].{key}", cause)
