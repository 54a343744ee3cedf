"""What a bonus is told about one state and action."""

from typing import NamedTuple, Self

from gridexplore.world.problem import Problem


class RunFacts(NamedTuple):
    """The fields of `Stats` that stay the same for a whole run."""

    states: int
    actions: int
    horizon: int
    episodes: int
    reward_width: float
    noise: float
    unknowns: int
    delta: float

    @classmethod
    def of(cls, problem: Problem, unknowns: int, delta: float) -> Self:
        sizes = problem.states, problem.actions, problem.horizon, problem.episodes
        return cls(*sizes, problem.reward_width, float(problem.bounds.noise), unknowns, delta)


class StepFacts(NamedTuple):
    """The fields of `Stats` that are the same for every pair in one step of a plan."""

    step: int
    episode: int
    v_min: float
    v_max: float
    randomness: float


class Stats(NamedTuple):
    n: float  # tries of this state and action
    mean: float  # of r + γ·V(s′) over those tries, at this step
    variance: float
    state: int
    action: int
    weights: tuple[float, float]  # what the bonus worked out once for this plan: see `with_weights`

    step: int  # counted from 0
    episode: int  # counted from 0
    v_min: float  # the lowest return that is still possible
    v_max: float  # the highest
    randomness: float  # the share of pairs whose second try went differently from their first

    states: int
    actions: int
    horizon: int
    episodes: int
    reward_width: float
    noise: float  # the known deviation of Gaussian noise on rewards, or 0
    unknowns: int  # how many things there are to learn: pairs, or features for a linear agent
    delta: float  # δ, the chance that a bound may fail


def gather_stats(
    n: float,
    mean: float,
    variance: float,
    state: int,
    action: int,
    weights: tuple[float, float],
    step: StepFacts,
    run: RunFacts,
) -> Stats:
    # Numba cannot mix * with other arguments.
    return Stats(*((n, mean, variance, state, action, weights) + step[:] + run[:]))  # noqa: RUF005
