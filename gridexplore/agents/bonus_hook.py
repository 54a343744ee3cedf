"""How a bonus function is plugged into a planner or a bandit. Ours and users' go the same way."""

import math
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from gridexplore.agents.stats import Stats
from gridexplore.agents.user.code import UserCode
from gridexplore.errors import AgentError, FieldError, suggest
from gridexplore.support.arrays import Floats
from gridexplore.support.jit import names_used

BonusFunction = Callable[[Stats], float]
WeightsFunction = Callable[[Stats], tuple[float, float]]

_CHANGES_WITH_THE_STEP = {"mean", "variance", "step", "v_min", "v_max"}
_NOT_A_NUMBER = "its bonus was NaN or -inf; look for 0/0, or the root or logarithm of a negative number"


def with_weights(weights: WeightsFunction) -> Callable[[BonusFunction], BonusFunction]:
    """Give a bonus two numbers, `s.weights`, that are worked out once a plan and not at each of its H steps.

    `weights` gets the pair's stats for step 0, with the values of the last plan.
    """

    def attach(bonus: BonusFunction) -> BonusFunction:
        vars(bonus)["weights"] = weights
        return bonus

    return attach


def no_weights(s: Stats) -> tuple[float, float]:
    return 0.0, 0.0


class Bonus:
    """A bonus function, as compiled agents call it."""

    def __init__(self, function: BonusFunction, is_trusted: bool) -> None:
        self.function = function
        self.weights_function: WeightsFunction = vars(function).get("weights", no_weights)
        self.reads_variance = "variance" in names_used(function)  # it costs as much as the rest of a plan
        self.is_trusted = is_trusted  # never to be NaN

    def weights(self, s: Stats) -> tuple[float, float]:
        first, second = self.weights_function(s)
        return float(first), float(second)

    def of(self, s: Stats) -> float:
        return _nan_as_lowest(self.function(s))

    def check(self, values: Floats) -> None:
        """Given values to which this bonus has been added."""
        if not self.is_trusted:
            is_sound = True
            for index in range(len(values)):
                is_sound &= values[index] > -math.inf
            if not is_sound:
                raise AgentError(_NOT_A_NUMBER)


class _SameAtEveryStep(Bonus):
    """A bonus that reads nothing that changes with the step is worked out once a plan."""

    def weights(self, s: Stats) -> tuple[float, float]:
        return _nan_as_lowest(self.function(s)), 0.0

    def of(self, s: Stats) -> float:
        return s.weights[0]


def _nan_as_lowest(bonus: float) -> float:
    """`min` and `max` would hide a NaN from `Bonus.check`."""
    return -math.inf if math.isnan(bonus) else float(bonus)


def create_bonus(source: BonusFunction | UserCode) -> Bonus:
    function: Any = source.load() if isinstance(source, UserCode) else source
    function = getattr(function, "py_func", function)  # it may have been given to Numba already
    if not isinstance(function, FunctionType) or not _takes_one_argument(function):
        raise AgentError(f"a bonus is a plain function of one argument, and {function!r} is not")
    is_fixed = "weights" not in vars(function) and not names_used(function) & _CHANGES_WITH_THE_STEP
    return (_SameAtEveryStep if is_fixed else Bonus)(function, is_trusted=not isinstance(source, UserCode))


def _takes_one_argument(function: FunctionType) -> bool:
    arguments = function.__code__.co_argcount
    return arguments - len(function.__defaults__ or ()) <= 1 <= arguments


def require_bonus_name(bonus: object, known: Mapping[str, object]) -> None:
    if not isinstance(bonus, UserCode | None) and str(bonus).lower() not in known:
        hint = suggest(str(bonus), known)
        raise FieldError("bonus", f"unknown bonus {bonus!r}; {hint} Your own is written FILE.py::name")
