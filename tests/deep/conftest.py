import pytest

from gridexplore.agents.registry import choose_agent
from gridexplore.levels.load import load_level
from gridexplore.runs.batch import RunBatch


@pytest.fixture
def batch():
    """Makes a batch from a level, or from its name."""

    def batch(level, agent, episodes, seeds=(0, 1, 2), device="cpu"):
        level = load_level(level) if isinstance(level, str) else level
        return RunBatch(level, choose_agent(agent), episodes, seeds, device)

    return batch


@pytest.fixture
def trained(batch):
    """The runs of a batch that has gone to its end."""

    def trained(*arguments, **keys):
        made = batch(*arguments, **keys)
        made.advance(10**9)
        return made.runs

    return trained


@pytest.fixture
def final_regrets(trained):
    """Each seed's mean regret over the last tenth of its episodes."""

    def final_regrets(level, agent, episodes, **keys):
        curves = [run.regret_curve()[1] for run in trained(level, agent, episodes, **keys)]
        return [(curve[-1] - curve[-1 - episodes // 10]) / (episodes // 10) for curve in curves]

    return final_regrets
