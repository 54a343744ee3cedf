"""`gym:id=...`: importing a Gymnasium environment that has a transition table, as an `mdp` level."""

import inspect
import warnings
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from gridexplore.errors import InputError


def import_gym(options: Mapping[str, Any]) -> dict[str, Any]:
    """The table of an `mdp` level whose states and actions have the environment's own numbers.

    Options other than `id`, `horizon`, `name` and `description` go to the environment.
    """
    arguments = dict(options)
    if "id" not in arguments:
        raise InputError("missing option id, as in gym:id=FrozenLake-v1")
    name = str(arguments.pop("id"))
    own = {key: arguments.pop(key) for key in ("horizon", "name", "description") if key in arguments}
    environment = _make(name, arguments)
    inner, limit = environment.unwrapped, environment.spec and environment.spec.max_episode_steps
    _refuse_text_for_booleans(arguments, type(inner))
    table, starts = getattr(inner, "P", None), getattr(inner, "initial_state_distrib", None)
    if not isinstance(table, Mapping) or starts is None:
        raise InputError(f"{name} has no transition table (P and initial_state_distrib)")
    if getattr(inner, "fickle_passenger", False):
        raise InputError(f"{name} does not follow its transition table when the passenger is fickle")
    if not limit and "horizon" not in own:
        raise InputError(f"{name} has no step limit; give one, as in gym:id={name},horizon=100")
    try:
        keys = _read_table(table, np.asarray(starts, np.float64))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"cannot read the transition table of {name}: {error}") from None
    return {"kind": "mdp", "name": name, "horizon": limit} | keys | own


def _make(name: str, arguments: dict[str, Any]) -> gymnasium.Env[Any, Any]:
    """The environment, already closed, since only its attributes are needed."""
    for key, value in arguments.items():
        if isinstance(value, str) and value.lstrip().startswith(("[", "(")):
            raise InputError(
                f'{key}: {value} is not a TOML list, such as [1,-1,0] or ["SF","FG"]; '
                "put the whole level in quotes, so that the shell keeps the quotes within it"
            )
    try:
        with warnings.catch_warnings(action="ignore"):
            environment = gymnasium.make(name, **arguments)
            environment.close()
    except (Exception, SystemExit) as error:  # an environment may raise anything at its arguments
        cause = f"it does not know {error}" if isinstance(error, KeyError) else str(error) or repr(error)
        raise InputError(f"Gymnasium cannot make {name}: {cause}".partition(" was raised from")[0]) from None
    return environment


def _refuse_text_for_booleans(arguments: dict[str, Any], environment: type) -> None:
    """Python counts any text as true, so `is_slippery=no` would make the ice slippery."""
    parameters = inspect.signature(environment).parameters
    for key, value in arguments.items():
        is_boolean = key in parameters and isinstance(parameters[key].default, bool)
        if str(value).lower() in ("yes", "no", "on", "off") or (is_boolean and value not in (True, False)):
            raise InputError(f"{key}: write true or false, not {value!r}")


def _read_table(table: Mapping[Any, Any], starts: np.ndarray) -> dict[str, Any]:
    """`table[state][action]` is a list of (chance, next state, reward, terminated)."""
    if not starts.sum() > 0:
        raise ValueError("it has no start state")
    states = range(len(starts))
    if not table.keys() <= set(states):
        raise ValueError(f"its states are not numbered from 0 to {len(starts) - 1}")
    transitions = []
    for state, by_action in sorted(table.items()):
        for action, outcomes in by_action.items():
            for chance, successor, reward, terminated in outcomes:
                if not -1e-9 <= chance <= 1 + 1e-9:
                    raise ValueError(
                        f"action {action} in state {state} has an outcome with chance {chance:g}"
                    )
                row = {"from": str(int(state)), "action": str(int(action)), "reward": float(reward)}
                row["chance"] = min(max(float(chance), 0.0), 1.0)
                transitions.append(row if terminated else row | {"to": str(int(successor))})
    return {
        "states": list(map(str, states)),
        "actions": list(map(str, range(max(map(len, table.values()))))),
        "start": {str(state): float(starts[state]) for state in np.flatnonzero(starts)},
        "transitions": transitions,
    }
