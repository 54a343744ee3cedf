"""A reader gives a valid result or our own error, and never any other exception.

For a longer search: pytest -k fuzz --hypothesis-profile long
"""

import contextlib
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import gridexplore
from gridexplore.agents.registry import AGENTS, choose_agent, config_type
from gridexplore.errors import InputError
from gridexplore.experiments.suite import read_suite
from gridexplore.levels.catalogue import builtin_files
from gridexplore.levels.load import level_from_table
from gridexplore.support.options import describe_options

TABLES = [
    gridexplore.load(name).table() for name in ("key-door", "cliff", "two-arms", "contexts", "drifting-arms")
]
TABLES += [gridexplore.load(name).table() for name in ("river-swim", "deep-sea:size=3", "linear-arms:arms=2")]
TABLES += [gridexplore.load(name).table() for name in ("linear-mdp:states=6", "linear-contexts:contexts=2")]
SOURCES = [file.read_text("utf-8") for file in builtin_files().values()]
SOURCES += ["type octile\nheight 2\nwidth 2\nmap\n..\n.@\n", '["S.", ".G"]', "S,.\n.,G\n", "S.\n.G\n"]
SOURCES += ["S,,\n,,G\n,,\n", "2 3\nS . .\n# . G\n", "[['S', ' '], [' ', 'G']]", "   \nS G\n###\n"]
OPTIONS = ["", ":start=0/0,goal=0/1", ":spaced=true", ":floor= ,spaced=false"]
SUITES = [file.read_text("utf-8") for file in builtin_files("suites").values()]

scalars = (
    st.booleans() | st.integers(-2, 12) | st.floats() | st.integers(10**9) | st.text("SG.#01a/\n", max_size=5)
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


@st.composite
def damaged(draw, sources):
    text = draw(st.sampled_from(sources))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = (
            text[:at]
            + draw(st.text("SG.#$KD[]{}=,\"'\n\t -e0\0é", max_size=3))
            + text[at + draw(st.integers(0, 4)) :]
        )
    return text


def check_sound(level):
    dynamics = level.world.dynamics
    assert np.allclose(np.add.reduceat(dynamics.chance, dynamics.first[:-1], axis=1), 1)
    assert np.isfinite(level.solution.optimal_value())


@given(
    damaged(SOURCES) | st.text(max_size=30),
    st.sampled_from(["toml", "txt", "csv", "map"]),
    st.sampled_from(OPTIONS),
)
def test_fuzz_level_files(text, suffix, options):
    Path(f"level.{suffix}").write_bytes(text.encode(errors="replace"))
    with contextlib.suppress(InputError):
        check_sound(gridexplore.load(f"level.{suffix}{options}"))


@given(st.sampled_from(TABLES), st.data(), values)
def test_fuzz_level_keys(table, data, value):
    key = data.draw(
        st.sampled_from([*table, "sd", "payouts", "reward_range", "order", "chances", "states", "start"])
    )
    with contextlib.suppress(InputError):
        check_sound(level_from_table("fuzzed", table | {key: value}))


@given(st.sampled_from(list(builtin_files())), st.data(), scalars)
def test_fuzz_level_options(name, data, value):
    keys = [option.name for option in describe_options(type(gridexplore.load(name).keys))]
    with contextlib.suppress(InputError):
        check_sound(gridexplore.load(f"{name}:{data.draw(st.sampled_from(keys))}={value}"))


@given(st.text())
def test_fuzz_names(text):
    for read in (gridexplore.load, choose_agent, read_suite):
        with contextlib.suppress(InputError):
            assert read(text) is not None


@given(st.sampled_from(list(AGENTS)), st.data(), scalars)
def test_fuzz_agent_options(name, data, value):
    key = data.draw(
        st.sampled_from(["typo", *(option.name for option in describe_options(config_type(name)))])
    )
    with contextlib.suppress(InputError):
        assert key in choose_agent(f"{name}:{key}={value}").options


@given(damaged(SUITES))
def test_fuzz_suites(text):
    Path("suite.toml").write_bytes(text.encode())
    with contextlib.suppress(InputError):
        assert read_suite("suite.toml")[0].seeds >= 1
