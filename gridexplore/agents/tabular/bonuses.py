"""The built-in bonuses. Each is a plain function of a pair's `Stats`, just as a user's is.

A planner acts on min(v_max, mean + c·bonus), and never calls the bonus for a pair that it has not tried.
"""

import math

from gridexplore.agents.bonus_hook import with_weights
from gridexplore.agents.stats import Stats


def hoeffding(s: Stats) -> float:
    """b = w / √n, for rewards of width w (Strehl and Littman 2008)."""
    return s.reward_width / math.sqrt(s.n)


def bernstein(s: Stats) -> float:
    """b = √(Var[r + V′] / n) + v_max / n (Azar, Osband and Munos 2017), without its logarithms.

    Where every step costs, v_max is negative. Its size is used, so that the bonus stays a bonus.
    """
    return math.sqrt(s.variance / s.n) + abs(s.v_max) / s.n


def moss_log_term(t: int, unknowns: int, n: float) -> float:
    """L = max(0, ln(t / (unknowns·n))) in episode t, as in MOSS (Audibert and Bubeck 2009).

    It is 0 for a pair that has had its share of the episodes. It grows without bound for one that has not,
    so no pair is given up for good.
    """
    return math.log(t / (unknowns * n)) if t > unknowns * n > 0 else 0.0


def prior_count(randomness: float, log_term: float, n: float) -> float:
    """k = 0.03 + 3ρ³ + n·(exp(0.75·L/n) - 1): how many perfect tries to imagine beside the n real ones.

    Where nothing has ever varied (ρ = 0), one real try is nearly proof. The last term is about 0.75·L for a
    well-tried pair and far more for a barely tried one, as in a KL bound, so one bad draw cannot bury a pair.
    """
    for_log_term = n * math.expm1(min(0.75 * log_term / n, 30.0)) if log_term > 0 else 0.0
    return 0.03 + 3 * randomness**3 + for_log_term


def adaptive_weights(s: Stats) -> tuple[float, float]:
    log_term = moss_log_term(s.episode + 1, s.unknowns, s.n)
    k = prior_count(s.randomness, log_term, s.n)
    return k / (s.n + k), math.sqrt((s.variance / 8 + s.noise**2) * log_term / s.n)


@with_weights(adaptive_weights)
def adaptive(s: Stats) -> float:
    """b = k/(n + k)·(v_max - mean) + √((variance/8 + noise²)·L/n). It is our own heuristic, and has no proof.

    The first term is what the mean would gain from k more tries that went as well as possible.
    """
    prior_weight, interval = s.weights
    return prior_weight * (s.v_max - s.mean) + interval


# Each with the c that a planner uses unless it is given another.
BONUSES = {"adaptive": (adaptive, 1.0), "hoeffding": (hoeffding, 0.018), "bernstein": (bernstein, 0.02)}
