"""Agents as Python programs name them: with functions and classes in place of `FILE.py::name`.

Each such object is added to a table, under a label that stands for it everywhere else.
"""

from collections.abc import Mapping
from typing import Any

from gridexplore.agents.registry import AGENTS, config_type
from gridexplore.errors import InputError
from gridexplore.support.labels import is_option_value, join_options, split_options


def agent_label(agent: Any, objects: dict[str, Any], options: Mapping[str, Any]) -> str:
    """The label of one agent, with these options added."""
    table = with_labels({**(agent if isinstance(agent, Mapping) else {"name": agent}), **options}, objects)
    assert isinstance(table, dict)
    name, own = split_options(table.pop("name"))
    return join_options(name, own | table)


def with_labels(agent: Any, objects: dict[str, Any]) -> str | dict[str, Any]:
    """A label or a table, as a suite would have it."""
    if not isinstance(agent, Mapping):
        return _label_of(agent, objects) if callable(agent) else str(agent)
    if "name" not in agent:
        raise InputError('a table needs a name, as in {"name": "ucb-vi", "bonus": my_bonus}')
    names = agent["name"] if isinstance(agent["name"], list) else [agent["name"]]
    builtin = (split_options(name)[0].lower() for name in names if isinstance(name, str))
    takes_code = {"name", *(config_type(name).hook for name in builtin if name in AGENTS)}

    def plain(option: str, value: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays
        if isinstance(value, list | tuple):
            return [plain(option, item) for item in value]
        if callable(value) and option in takes_code:
            return _label_of(value, objects)
        if not is_option_value(value):
            raise InputError(
                f"{option}: expected a number, text, true or false, not a {type(value).__name__}"
            )
        return value

    return {option: plain(option, value) for option, value in agent.items() if value is not None}


def _label_of(target: Any, objects: dict[str, Any]) -> str:
    """Add a function or class to `objects`, and give the label that now stands for it."""
    name = getattr(target, "__name__", type(target).__name__).strip("<>")
    label = first = f"{getattr(target, '__module__', None) or '__main__'}::{name}"
    copies = 1
    while objects.setdefault(label, target) is not target:
        copies += 1
        label = f"{first}_{copies}"
    return label
