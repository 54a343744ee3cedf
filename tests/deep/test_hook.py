"""Users' own novelty modules."""

import ctypes
import random
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import gridexplore
from gridexplore.agents.registry import choose_agent
from gridexplore.errors import AgentError, InputError
from gridexplore.runs.run import Run

not_under_wine = pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"),
    reason="under Wine, an error in PyTorch's backward pass loses its text",
)

STARTER = Path(gridexplore.__file__).parent / "starters" / "novelty.py"
PAGE = (Path(__file__).parents[2] / "docs" / "neural-agents.md").read_text("utf-8")
EXAMPLES = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL))

RESTLESS = """
import random
import numpy as np
import torch
from torch import nn

class Restless(nn.Module):
    def __init__(self, obs_size, actions):
        super().__init__()
        self.net = nn.Sequential(nn.LazyLinear(8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, actions))
        self.unused = nn.Linear(1, 1)
        self.calls, self.total = 0, None

    def begin_episode(self):
        self.calls = 0

    def forward(self, obs):
        self.calls += 1
        self.total = obs.sum(0) if self.total is None else self.total.add_(obs.sum(0))
        noise = torch.rand(len(obs), 1) + np.random.randn() ** 2 + random.random()
        return (self.net(obs.mul_(2)).square() * noise / (50 * self.calls)).squeeze()

    def loss(self, batch):
        self.last_loss = self.net(batch.obs).square().mean()
        return self.last_loss
"""


@pytest.fixture
def restless(write):
    """A module that draws from every global generator, and changes its state and its input when it is read."""
    return f"novelty-dqn:novelty={write('restless.py', RESTLESS)}::Restless"


def start(module, level="river-swim", options="", episodes=10):
    choice = choose_agent(f"novelty-dqn:novelty=here::It{options}", objects={"here::It": module})
    return Run.of(gridexplore.load(level), choice, episodes, 0, "cpu")


def test_the_starter_solves_a_deep_sea(final_regrets, write):
    agent = f"novelty-dqn:novelty={write('mine.py', STARTER.read_bytes())}::MyNovelty"
    assert final_regrets("deep-sea:size=10", agent, 160, seeds=[0])[0] < 0.1


@pytest.mark.parametrize("preset", ["default", "textbook"])
@pytest.mark.parametrize(("name", "agent"), [("rnd", "rnd-dqn"), ("counts", "count-dqn"), ("ICM", "icm-dqn")])
def test_a_built_in_measure_by_name_is_its_agent(name, agent, preset):
    labels = f"novelty-dqn:novelty={name},preset={preset}", f"{agent}:preset={preset}"
    one, other = (gridexplore.run("river-swim", label, 1, device="cpu").agent.layers(0) for label in labels)
    assert np.array_equal(one["bonus"], other["bonus"])


def test_an_unknown_measure_is_refused():
    with pytest.raises(InputError, match="did you mean 'counts'"):
        choose_agent("novelty-dqn:novelty=count")


@pytest.mark.parametrize("name", ["Rnd", "StateRnd", "NovelD", "E3b"])
@pytest.mark.parametrize("observation", ["one-hot", "image"])
def test_the_documented_modules_run_and_give_a_heatmap(write, name, observation):
    agent = f"novelty-dqn:novelty={write('mine.py', EXAMPLES)}::{name},observation={observation},beta=0.01"
    run = gridexplore.start("noisy-tv", agent, device="cpu")
    run.advance(40)
    bonus = run.agent.layers(0)["bonus"].reshape(run.level.world.states, -1).mean(1)
    visits = run.visits.sum(1)
    assert bonus[visits.argmax()] < np.median(bonus[visits == 0])


def test_a_seed_repeats_alone_and_in_any_batch_whether_or_not_it_is_looked_at(batch, restless):
    alone = gridexplore.start("lake", restless, 6, seed=1, device="cpu")
    expected = alone.trace(10**4).tolist()
    watched, pieces = batch("lake", restless, 6, [0, 1]), []
    while not watched.finished:
        watched.runs[1].agent.layers(0)
        pieces += watched.trace(9)[1].tolist()
    assert pieces == expected
    bonus = [run.agent.layers(0)["bonus"] for run in (alone, *watched.runs)]
    assert bonus[0] == pytest.approx(bonus[2], rel=1e-4)
    assert bonus[0] != pytest.approx(bonus[1], rel=0.1)


def test_the_callers_generators_are_left_as_they_were(restless):
    def draws(between):
        random.seed(1), np.random.seed(1), torch.manual_seed(1)
        np.random.randn()  # NumPy keeps the second of a pair of normal draws
        between()
        return random.random(), np.random.randn(), np.random.rand(), torch.rand(()).item()

    assert draws(lambda: gridexplore.run("lake", restless, 2, device="cpu").agent.layers(0)) == draws(list)


def test_a_module_is_shown_every_step_and_every_new_episode():
    events = []

    class Recorder(nn.Module):
        def __init__(self, obs_size, actions):
            super().__init__()

        def forward(self, obs):
            return torch.zeros(len(obs))

        def begin_episode(self):
            events.append("begin")

        def observe(self, step):
            events.append((step.obs[0].argmax().item(), step.action.item(), step.not_done.item()))

    run, expected = start(Recorder, "lake:horizon=10", ",epsilon=1", 20), []
    for step in run.trace(200):
        expected += ["begin"] * int(step["step"] == 0)
        expected.append((step["state"], step["action"], step["successor"] < run.level.world.states))
    assert {event[2] for event in expected} == {0, 1, "g"}  # both endings and time limits occurred
    assert events == expected


class PaysForArmZero(nn.Module):
    def __init__(self, obs_size, actions):
        super().__init__()

    def forward(self, obs):
        return torch.tensor([1.0, 0.0]).expand(len(obs), 2)


class RemembersArmZero(PaysForArmZero):
    def forward(self, obs):
        return torch.zeros(len(obs))

    def observe(self, step):
        return step.action == 0

    def intrinsic_reward(self, batch):
        return batch.episodic


@pytest.mark.parametrize(("module", "preset"), [(PaysForArmZero, "textbook"), (RemembersArmZero, "default")])
def test_an_intrinsic_reward_is_added_to_the_reward(write, module, preset):
    level = write("arms.toml", 'kind = "bandit"\nmeans = [0.0, 1.0]')
    run = start(module, level, f",preset={preset},beta=0.5,epsilon=1,update_every=1", 150)
    run.advance()
    assert run.agent.layers(0)["estimate"][0] == pytest.approx([0.5, 1.0], abs=0.05)


FAULTY = """import torch
class Mine({base}):
    def __init__({parameters}):
        {setup}
    def {forward}(self, obs):
        return {novelty}
    def {loss_name}(self, batch):
        return {loss}
"""
SOUND = {
    "base": "torch.nn.Module",
    "parameters": "self, obs_size, actions",
    "setup": "super().__init__(); self.net = torch.nn.Linear(obs_size, 1)",
    "forward": "forward",
    "novelty": "self.net(obs)",
    "loss_name": "loss",
    "loss": "self.net(batch.obs).square()",
}


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        ({"base": "object"}, 3, "not a subclass of torch.nn.Module"),
        ({"parameters": "self"}, 3, "__init__(self, obs_size, actions)"),
        ({"setup": "pass"}, 3, "super().__init__()"),
        ({"forward": "novelty"}, 3, "needs a method forward(self, obs)"),
        ({"loss_name": "update"}, 3, "no method loss(self, batch)"),
        ({"novelty": "obs"}, 5, "shape [1, 6], not [batch] = [1] or [batch, actions] = [1, 2]"),
        ({"novelty": "self.net(obs).mean()"}, 5, "shape [], not [batch] = [64]"),
        ({"novelty": "self.net(obs) * torch.nan"}, 5, "forward returned NaN"),
        ({"novelty": "self.net(obs).numpy()"}, 5, "ndarray"),
        ({"novelty": "self.net(obs.T)"}, 6, "shapes cannot be multiplied"),
        ({"loss": "None"}, 7, "loss returned None"),
        ({"loss": "self.net(batch.obs) / 0"}, 7, "loss returned infinity"),
        ({"loss": "self.net(batch.obs).detach()"}, 7, "none of the module's trained weights"),
        pytest.param({"loss": "self.net(batch.obs).exp().add_(1)"}, 7, "inplace", marks=not_under_wine),
        ({"loss": "batch.rewards"}, 8, "rewards"),
    ],
)
def test_a_fault_is_reported_with_its_line_and_cause(write, change, line, cause):
    write("mine.py", FAULTY.format(**SOUND | change))
    with pytest.raises(AgentError) as raised:
        gridexplore.run("river-swim", "novelty-dqn:novelty=mine.py::Mine", 1, device="cpu")
    assert cause in str(raised.value)
    assert f'mine.py", line {line},' in str(raised.value)


def test_a_bench_gives_the_same_run_as_python(cli, restless):
    done = cli("bench --headless -l lake --episodes 5 --seeds 2 --jobs 1 --device cpu --json -a", restless)
    regrets = [gridexplore.run("lake", restless, 5, seed, "cpu").progress.regret for seed in (0, 1)]
    assert done.status == 0, done.err
    assert done.json["results"][0]["regret"] == pytest.approx(regrets)
