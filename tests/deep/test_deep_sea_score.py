import math
import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def solved_at():
    return runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "neural.py"))["sea_solved_at"]


@pytest.mark.parametrize(
    ("size", "misses", "percent", "episode"),
    [
        (50, 1319, 90, 1700),  # the share falls below 90% at episode 1,466, which bsuite does not log
        (50, 90, 90, 120),  # exactly 90% at episode 100 is not under it
        (50, 100, 80, 140),
        (10, 850, 80, math.inf),  # the next logged episode, 1,200, is after 2^10 + 100
    ],
)
def test_a_sea_is_solved_only_at_an_episode_that_bsuite_logs(solved_at, size, misses, percent, episode):
    assert solved_at(size, [False] * misses + [True] * 2000, percent) == episode
