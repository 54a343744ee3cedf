"""These run a copy of the package, so that its sources and its cache can be tampered with."""

import os
import shutil
import subprocess
import sys
from importlib.resources import files

import pytest

import gridexplore

SCRIPT = "import sys, gridexplore; print(gridexplore.run('two-arms', sys.argv[1], 100).progress.regret)"


@pytest.fixture
def package(tmp_path):
    for name, target in (
        ("gridexplore", "gridexplore"),
        ("gridexplore.builtin_levels", "gridexplore/builtin_levels"),
    ):
        shutil.copytree(
            files(name), tmp_path / target, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
        )
    return tmp_path / "gridexplore"


def launch(agent, **env):
    inherited = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT, agent], stdout=subprocess.PIPE, env=inherited | env
    )


def regret(process):
    return float(process.communicate()[0])


def here(agent):
    return gridexplore.run("two-arms", agent, 100).progress.regret


def test_each_agent_runs_its_own_current_code(package):
    racing = {agent: launch(agent) for agent in ("random", "ucb1")}
    assert {agent: regret(process) for agent, process in racing.items()} == {
        agent: here(agent) for agent in racing
    }
    assert list(package.rglob("*RandomAgent*.nbc"))

    helper, agent = package / "agents/choosing.py", package / "agents/uniform.py"
    helper.write_text(
        helper.read_text("utf-8").replace("return int(rng.random() * options)", "return 0"), "utf-8"
    )
    agent.write_text(agent.read_text("utf-8").replace("RandomAgent", "RenamedAgent"), "utf-8")
    assert regret(launch("random")) == pytest.approx(10)


def test_a_warm_run_gives_the_same_without_loading_the_compiler():
    script = SCRIPT + "; print('numba.np.linalg' in sys.modules)"
    expected = [repr(here("psrl")), "False"]
    assert subprocess.check_output([sys.executable, "-c", script, "psrl"], text=True).split() == expected


def test_it_runs_with_nowhere_to_cache(package):
    for folder in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()  # a file in the way stops even root
    assert regret(launch("random", HOME=os.devnull, XDG_CACHE_HOME=os.devnull)) == here("random")


def test_plain_python_plans_as_compiled_code_does():
    assert regret(launch("ucb-vi", NUMBA_DISABLE_JIT="1")) == here("ucb-vi")
