import gc
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import torch

from gridexplore.agents.deep.engine.replay_buffer import ReplayBuffer, ReplayRow
from gridexplore.agents.registry import choose_agent
from gridexplore.levels.load import load_level
from gridexplore.runs.run import Run

CASES = [
    ("dqn", "testbed"),
    ("rnd-dqn", "four-rooms:slip=0.1"),
    ("rnd-dqn:observation=image,depth=2", "key-door"),
    ("rnd-dqn:batch=1,width=1,memory=1,update_every=3", "river-swim"),
    ("count-dqn:observation=coordinates", "noisy-tv"),
    ("icm-dqn", "noisy-tv:tv=switched"),
    ("icm-dqn:preset=textbook", "lake"),
    ("boot-dqn", "lake"),
    ("ddpg", "dial"),
]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_cuda)]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("agent", "level"), CASES)
def test_neither_pausing_nor_looking_changes_a_run(batch, agent, level, device):
    whole, cut = (batch(level, agent, 200, device=device) for _ in range(2))
    expected, pieces = whole.trace(105), []
    for _ in range(15):
        pieces.append(cut.trace(7))
        cut.runs[1].agent.layers(0)
        cut.runs[1].agent.recommend()
    for seed, steps in enumerate(expected):
        assert len(steps) == 105
        assert np.concatenate([piece[seed] for piece in pieces]).tolist() == steps.tolist()
    for name, layer in whole.runs[2].agent.layers(0).items():
        assert np.isfinite(layer).all()
        assert np.array_equal(layer, cut.runs[2].agent.layers(0)[name])


@pytest.mark.parametrize(("agent", "level"), CASES)
def test_a_lone_agent_is_a_batch_of_one(batch, agent, level):
    alone = Run.of(load_level(level), choose_agent(agent), 200, 5, "cpu")
    assert alone.trace(80).tolist() == batch(level, agent, 200, [5]).trace(80)[0].tolist()


@pytest.mark.parametrize("agent", ["rnd-dqn", "count-dqn", "icm-dqn", "boot-dqn"])
def test_a_seed_learns_nothing_from_its_neighbours(batch, agent):
    seas = [load_level(f"deep-sea:seed={seed}") for seed in range(3)]
    one, other = batch(seas[:2], agent, 20, [0, 1]), batch(seas[::2], agent, 20, [0, 2])
    assert one.trace(200)[0].tolist() == other.trace(200)[0].tolist()
    assert np.array_equal(one.runs[0].agent.layers(0)["value"], other.runs[0].agent.layers(0)["value"])


@pytest.mark.parametrize("device", DEVICES)
def test_a_finished_seed_stands_still(batch, device):
    made = batch("lake", "rnd-dqn", 30, device=device)
    while not (done := [run for run in made.runs if run.finished]):
        made.advance(1)
    assert not made.finished
    before = done[0].agent.layers(0)["value"]
    made.advance(10**6)
    assert [run.progress.episode for run in made.runs] == [30] * 3
    assert np.array_equal(done[0].agent.layers(0)["value"], before)


@pytest.mark.parametrize(
    ("agent", "lift"), [("rnd-dqn", "bonus"), ("count-dqn", "bonus"), ("boot-dqn", "noise")]
)
def test_layers_are_the_numbers_that_it_chooses_by(agent, lift):
    run = Run.of(load_level("noisy-tv"), choose_agent(agent), 10, 0, "cpu")
    for _ in range(60):
        action, layers = run.choose(), run.agent.layers(0)
        row = layers["value"][run.progress.state]
        assert row[action] == row.max()
        assert layers["value"] == pytest.approx(layers["estimate"] + layers[lift])
        run.advance(1)


def test_replay_weights_undo_its_favours():
    replay = ReplayBuffer(100, 0.25, 5.0, [np.random.default_rng(0)])
    rows, weights = np.empty((1, 100_000, 9), np.float32), np.empty((1, 100_000), np.float32)
    for step in range(150):
        replay.add([ReplayRow(state=step)], [0] if step == 20 else [])
    replay.sample(rows, weights, even=True)
    states = rows[0, :, 0].astype(int)
    drawn = np.bincount(states)
    assert np.flatnonzero(drawn).tolist() == [20, *range(50, 150)]  # only the novel step outlives the ring
    assert min(drawn[20], drawn[149]) > 4 * drawn[50]
    assert np.bincount(states, weights[0])[50:] == pytest.approx(1000, rel=0.15)


@pytest.mark.parametrize(
    ("agent", "level", "cause"),
    [
        ("ddpg", "four-rooms", "dial"),
        ("rnd-dqn:observation=image", "river-swim", "needs a level with a map"),
        ("rnd-dqn:observation=image", "maze:size=101", "GB"),
        ("dqn:width=100000000", "four-rooms", "GB"),
    ],
)
def test_unsuitable_levels_are_refused(agent, level, cause):
    assert cause in choose_agent(agent).unsupported_reason(load_level(level).world.problem(10))


def test_memory_is_bounded_however_long_the_run():
    """tracemalloc sees Python's and NumPy's memory. PyTorch's is found from the tensors that are alive."""

    def bytes_in_use():
        gc.collect()
        storages = [
            each.untyped_storage() for each in gc.get_objects() if issubclass(type(each), torch.Tensor)
        ]
        return tracemalloc.get_traced_memory()[0] + sum({s.data_ptr(): s.nbytes() for s in storages}.values())

    level, choice = load_level("four-rooms"), choose_agent("rnd-dqn:memory=100")
    Run.of(level, choice, 1, 0, "cpu").advance(8)  # so that imports are not counted
    tracemalloc.start()
    try:
        before = bytes_in_use()
        run = Run.of(level, choice, 10**12, 0, "cpu")
        run.advance(200)
        when_full = bytes_in_use()
        run.advance(1000)
        assert bytes_in_use() - when_full < 10_000  # the steps alone would take 36,000 if they were all kept
    finally:
        tracemalloc.stop()
    estimate = choice.config.table_bytes(level.world.problem(10**12))
    assert estimate / 4 < when_full - before < estimate


def test_options_load_without_torch():
    code = "import sys, gridexplore.agents.deep.options; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@needs_cuda
@pytest.mark.parametrize(("agent", "level"), CASES)
def test_a_captured_graph_computes_what_the_cpu_does(agent, level):
    on_cpu, on_cuda = (
        Run.of(load_level(level), choose_agent(agent), 99, 0, each) for each in ("cpu", "cuda")
    )
    for _ in range(40):
        on_cuda.take(int(on_cpu.trace(1)["action"][0]))
    assert on_cuda.agent.seeds.updater.graph is not None
    assert on_cuda.agent.layers(0)["value"] == pytest.approx(on_cpu.agent.layers(0)["value"], abs=5e-3)


@needs_cuda
def test_rnd_solves_a_deep_sea_on_cuda(final_regrets):
    assert np.median(final_regrets("deep-sea:size=12", "rnd-dqn", 250, device="cuda")) < 0.1
