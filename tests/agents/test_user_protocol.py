"""What a user's plain Python agent is given, and what it cannot spoil."""

import json
import linecache
import random
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import torch

import gridexplore
from gridexplore.errors import AgentError


class Idle:
    def __init__(self, problem, rng):
        self.problem, self.rng = problem, rng

    def act(self, step, state):
        return 0

    def learn(self, step, state, action, reward, next_state, terminated):
        pass


DRAWS = {
    "python": lambda: random.randrange(8),
    "numpy": lambda: np.random.randint(8),
    "torch": lambda: int(torch.randint(8, ())),
}


@pytest.mark.parametrize("library", DRAWS)
def test_a_seed_repeats_with_a_global_generator_and_leaves_the_callers_alone(library):
    class Careless(Idle):
        def act(self, step, state):
            return DRAWS[library]()

        def layers(self):
            return {"value": np.full(1, DRAWS[library]())}

    def callers_draws(between):
        random.seed(5), np.random.seed(5), torch.manual_seed(5)
        return between(), [DRAWS[library]() for _ in range(20)]

    def interleaved():
        one, other = (gridexplore.start("eight-arms", Careless, seed=seed) for seed in (3, 4))
        pieces = [(one.trace(5), other.trace(3), one.agent.layers(0))[0] for _ in range(8)]
        return np.concatenate(pieces)["action"].tolist()

    whole, other_seed = (
        gridexplore.start("eight-arms", Careless, seed=s).trace(40)["action"] for s in (3, 4)
    )
    assert callers_draws(interleaved) == callers_draws(whole.tolist)
    assert whole.tolist() != other_seed.tolist()


def test_a_seed_repeats_when_the_agent_imports_pytorch_late(cli, write):
    source = """class Net:
    def __init__(self, problem, rng):
        import torch
        self.arm = int(torch.nn.Linear(1, problem.actions).bias.argmax())
    def act(self, step, state): return self.arm
    def learn(self, *step): pass"""
    label = write("net.py", source) + "::Net"
    (result,) = cli(f"bench -l eight-arms -a {label} --episodes 1 --seeds 6 --jobs 1 --json").json["results"]
    assert result["regret"] == [gridexplore.run("eight-arms", label, 1, s).progress.regret for s in range(6)]
    assert len(set(result["regret"])) > 1


def test_an_agent_cannot_write_to_the_features():
    problem = gridexplore.start("linear-arms", Idle).agent.inner.problem
    with pytest.raises(ValueError, match="read-only"):
        problem.features[0] = 0
    with pytest.raises(ValueError, match="WRITEABLE"):
        problem.features.flags.writeable = True


def test_an_agent_observes_only_the_state_that_it_is_in():
    class Looker(Idle):
        def __init__(self, problem, rng):
            super().__init__(problem, rng)
            self.seen = []

        def act(self, step, state):
            self.seen.append({kind: self.problem.observe(kind) for kind in self.problem.observation_shapes})
            return 0 if step < 2 else 3

    run = gridexplore.start("noisy-tv", Looker)
    problem = run.agent.inner.problem
    assert not hasattr(problem, "senses")
    with pytest.raises(ValueError, match="nothing to observe yet"):
        problem.observe("image")
    steps, seen = run.trace(9), run.agent.inner.seen
    for cell, state, view in zip(
        run.level.world.scene.cell[steps["state"]], steps["state"], seen, strict=True
    ):
        assert {kind: array.shape for kind, array in view.items()} == problem.observation_shapes
        assert view["coordinates"][:2].tolist() == np.argwhere(view["image"][-1])[0].tolist() == cell.tolist()
        assert view["one-hot"].argmax() == state
    assert [view["tv"].any() for view in seen] == [False] * 4 + [True] * 5
    assert len({view["tv"].tobytes() for view in seen[4:]}) == 5


def test_a_huge_illegal_action_is_cut_short():
    for answer in (list(range(10**5)), "x" * 10**6, 10**9000, np.zeros(999)):
        with pytest.raises(AgentError, match="illegal action") as raised:
            gridexplore.run("lake", type("Loud", (Idle,), {"act": lambda *_, answer=answer: answer}))
        assert len(str(raised.value)) < 500


def test_a_huge_error_is_cut_short():
    with pytest.raises(AgentError, match="KeyError") as raised:
        gridexplore.run("lake", type("Loud", (Idle,), {"act": lambda *_: {}["x" * 10**6]}))
    assert len(str(raised.value)) < 3000


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def raise_interrupt():
    raise KeyboardInterrupt


def hang_until_ctrl_c():
    press_ctrl_c()
    time.sleep(60)


@pytest.mark.parametrize(
    ("method", "interrupt"),
    [
        *(
            (method, how)
            for method in ("begin_episode", "act", "learn")
            for how in (press_ctrl_c, raise_interrupt)
        ),
        ("act", hang_until_ctrl_c),
    ],
)
def test_a_run_goes_on_after_ctrl_c_as_if_never_stopped(method, interrupt):
    class Walker(Idle):
        stops, begun, calls = False, 0, 0

        def hear(self, name):
            self.calls += name == method
            if self.stops and name == method and self.calls == 11:
                interrupt()

        def begin_episode(self):
            self.hear("begin_episode")
            self.begun += 1

        def act(self, step, state):
            self.hear("act")
            return (self.rng.integers(4) + self.begun) % 4

        def learn(self, *step):
            self.hear("learn")

    whole, cut = (
        gridexplore.run("lake:horizon=10", Walker, 30),
        gridexplore.start("lake:horizon=10", Walker, 30),
    )
    cut.agent.inner.stops = True
    with pytest.raises(KeyboardInterrupt):
        cut.advance()
    assert 0 < cut.progress.steps == cut.visits.sum() < whole.progress.steps
    cut.advance()
    assert (cut.progress, cut.visits.tolist()) == (whole.progress, whole.visits.tolist())


def test_ctrl_c_stops_a_compiled_run_between_steps():
    cut, whole = (gridexplore.start("lake", "q-learning", 10**8) for _ in range(2))
    cut.advance(1)
    threading.Timer(0.1, press_ctrl_c).start()
    with pytest.raises(KeyboardInterrupt):
        cut.advance()
    whole.advance(cut.progress.steps)
    assert (cut.progress, cut.visits.tolist()) == (whole.progress, whole.visits.tolist())


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_long_solve_shows_progress_and_stops_at_ctrl_c():
    command = [
        sys.executable,
        "-m",
        "gridexplore",
        "solve",
        "linear-mdp:states=600,actions=16,horizon=100000",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        line = process.stderr.readline()
        process.send_signal(signal.SIGINT)
        status = process.wait()
        watchdog.cancel()
    assert (line.startswith("solving: "), status) == (True, 130)


def test_a_class_from_an_installed_module_or_a_notebook_is_benched(cli, write, monkeypatch, tmp_path):
    source = (
        "class A:\n def __init__(s, p, r, arm=0): s.arm = arm\n def act(s, *a): return s.arm\n learn = act"
    )
    write("site/theirs/agents.py", source)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    done = cli("bench -l two-arms -a theirs.agents::A --episodes 10 --seeds 1 --json")
    exec(source, notebook := {"__name__": "__main__"})
    report = gridexplore.bench(
        "two-arms", [notebook["A"], {"name": notebook["A"], "arm": 1}], episodes=10, seeds=1
    )
    regrets = [json.loads(done.out)["results"][0]["mean_regret"], *(r.regret[0] for r in report.results)]
    assert regrets == pytest.approx([1, 1, 0])


def test_a_worker_shows_the_line_of_a_notebooks_class():
    source = "class A:\n def __init__(self, problem, rng):\n  1 / 0\n"
    linecache.cache["<cell 3>"] = 0, None, source.splitlines(keepends=True), "<cell 3>"
    exec(compile(source, "<cell 3>", "exec"), notebook := {"__name__": "__main__"})
    (result,) = gridexplore.bench("two-arms", notebook["A"], seeds=1).results
    assert 'File "<cell 3>", line 3, in __init__\n    1 / 0' in result.failures[0]
