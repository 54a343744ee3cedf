"""`gym:id=...`: any Gymnasium environment with a transition table, as the keys of an `mdp` level."""

import warnings
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from gridexplore.errors import InputError


def import_gym(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options other than `id`, `horizon`, `name` and `description` go to the environment."""
    arguments = dict(options)
    if "id" not in arguments:
        raise InputError("missing option id, as in gym:id=FrozenLake-v1")
    name = str(arguments.pop("id"))
    own = {key: arguments.pop(key) for key in ("horizon", "name", "description") if key in arguments}
    for key, value in arguments.items():
        if str(value).lower() in ("yes", "no", "on", "off"):  # as text, each of them would count as true
            raise InputError(f"{key}: write true or false, not {value!r}")
    try:
        with warnings.catch_warnings(action="ignore"):
            environment = gymnasium.make(name, **arguments)
    except Exception as error:  # an environment is free to raise anything at its arguments
        raise InputError(
            f"Gymnasium cannot make {name}: {error!s}".partition(" was raised from")[0]
        ) from None
    with environment:
        inner, limit = environment.unwrapped, environment.spec and environment.spec.max_episode_steps
        table, starts = getattr(inner, "P", None), getattr(inner, "initial_state_distrib", None)
    if not isinstance(table, Mapping) or starts is None:
        raise InputError(f"{name} has no transition table (P and initial_state_distrib)")
    if getattr(inner, "fickle_passenger", False):
        raise InputError(f"{name} does not follow its transition table when the passenger is fickle")
    if not limit and "horizon" not in own:
        raise InputError(f"{name} has no step limit; give one, as in gym:id={name},horizon=100")
    return {
        "kind": "mdp",
        "name": name,
        "horizon": limit,
        "actions": [str(action) for action in next(iter(table.values()))],
        "start": {str(state): float(starts[state]) for state in np.flatnonzero(starts)},
        "transitions": [
            {"from": str(state), "action": str(action), "chance": float(chance), "reward": float(reward)}
            | ({} if ended else {"to": str(successor)})
            for state, by_action in table.items()
            for action, outcomes in by_action.items()
            for chance, successor, reward, ended in outcomes
        ],
    } | own
