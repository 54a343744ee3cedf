"""What must hold for every agent on every level."""

import numpy as np
import pytest

import gridexplore
from gridexplore.agents.registry import AGENTS, agents_for, choose_agent, config_type
from gridexplore.errors import InputError
from gridexplore.levels.catalogue import builtin_files
from gridexplore.runs.run import Run
from gridexplore.support.options import describe_options
from gridexplore.support.seeding import agent_stream

LEVELS = {name: gridexplore.load(name) for name in builtin_files()}
COMPILED = [name for name in AGENTS if not config_type(name).neural]
PRESETS = [f"{name}:preset=textbook" for name in COMPILED if "preset" in choose_agent(name).options]


def suited(agent):
    return [
        level
        for level in LEVELS.values()
        if not choose_agent(agent).unsupported_reason(level.world.problem(9))
    ]


@pytest.mark.parametrize("agent", [*AGENTS, *PRESETS])
def test_an_agent_keeps_the_contract_on_every_level_that_it_accepts(agent):
    assert suited(agent)
    for level in suited(agent):
        world, whole = level.world, gridexplore.start(level, agent, episodes=9, seed=3, device="cpu")
        steps = whole.trace(60)
        assert ((steps["action"] >= 0) & (steps["action"] < world.actions)).all()
        assert (steps["regret"] >= 0).all()

        cut, pieces = gridexplore.start(level, agent, episodes=9, seed=3, device="cpu"), []
        for length in (1, 7, 52):
            cut.choose()
            for layer in cut.agent.layers(cut.progress.step).values():
                assert layer.shape in ((world.states,), (world.states, world.actions))
                assert not np.isnan(layer).any()
            assert cut.agent.recommend().sum(axis=-1) == pytest.approx(1)
            pieces.append(cut.trace(length))
        assert np.array_equal(np.concatenate(pieces), steps), (
            f"looking or pausing changed the run on {level.label}"
        )


@pytest.mark.parametrize("agent", COMPILED)
def test_compiled_and_uncompiled_runs_agree(agent):
    name = next(n for n in ("river-swim", "contexts", "linear-arms") if LEVELS[n] in suited(agent))
    level, config = LEVELS[name], choose_agent(agent).config
    runs = [
        Run(level, config.build(level.world.problem(40), agent_stream(1)), 40, 1, compiled=compiled)
        for compiled in (True, False)
    ]
    assert np.array_equal(runs[0].trace(800), runs[1].trace(800))
    assert runs[0].progress == runs[1].progress


@pytest.mark.parametrize("agent", AGENTS)
def test_every_option_has_help(agent):
    assert all(option.help for option in describe_options(config_type(agent)))


@pytest.mark.parametrize(
    ("agent", "level", "reason"),
    [
        ("ucb1", "four-rooms", "it is for bandits"),
        ("lin-ucb", "two-arms", "features"),
        ("kl-ucb", "testbed", "bounded"),
    ],
)
def test_an_agent_that_cannot_run_says_why_and_names_those_that_can(agent, level, reason):
    with pytest.raises(InputError, match=reason) as raised:
        gridexplore.start(level, agent)
    assert str(raised.value).endswith(", ".join(agents_for(LEVELS[level].world.problem(1000))))
