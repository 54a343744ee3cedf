"""These run a copy of the package, so that its sources and its cache can be tampered with."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

import gridexplore
from gridexplore.support.jit import kernel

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
    assert list(package.rglob("*.nbc"))

    helper, agent = package / "agents/choosing.py", package / "agents/uniform.py"
    helper.write_text(
        helper.read_text("utf-8").replace("return int(rng.random() * options)", "return 0"), "utf-8"
    )
    agent.write_text(agent.read_text("utf-8").replace("RandomAgent", "RenamedAgent"), "utf-8")
    assert regret(launch("random")) == pytest.approx(10)


def test_a_damaged_cache_is_compiled_again(tmp_path):
    def run(**env):
        return regret(launch("random", NUMBA_CACHE_DIR=str(tmp_path / "cache"), **env))

    expected = run()
    files = sorted((tmp_path / "cache").rglob("*.nb?"), key=lambda path: path.name)
    solver_code, _, _, loop_index = files  # the two kernels' machine code and indices
    solver_code.write_bytes(b"")
    loop_index.write_bytes(loop_index.read_bytes()[:200])
    assert run() == expected == here("random")
    repaired = [path.stat().st_mtime_ns for path in files]
    assert run() == expected
    assert [path.stat().st_mtime_ns for path in files] == repaired, "the third run should load all its code"


@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
def test_it_runs_when_the_cache_cannot_be_saved(tmp_path):
    command = f"ulimit -f 8; exec {shlex.quote(sys.executable)} -m gridexplore solve two-arms --json"
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert json.loads(subprocess.check_output(["sh", "-c", command], env=env))["optimal_value"] == 0.9


def test_unlike_processors_share_no_file(tmp_path):
    def files(**env):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | env
        subprocess.run([sys.executable, "-m", "gridexplore", "solve", "two-arms"], env=env, check=True)
        return len(list((tmp_path / "cache").rglob("*.nbi")))

    assert (files(), files(NUMBA_CPU_NAME="generic")) == (1, 2)


def test_the_packages_own_code_counts_no_references():
    """That is worth ten times the speed. With the counting switched off, Numba refuses to allocate."""
    source = "def outer(n): return inner(n)\ndef inner(n): return len(np.zeros(n))"
    exec(source, scope := {"__name__": "gridexplore.support.jit", "np": np})
    with pytest.raises(Exception, match=r"NRT|Only accept returning of array"):
        kernel(scope["outer"])(3)


def test_it_runs_with_nowhere_to_cache(package):
    for folder in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()  # a file in the way stops even root
    assert regret(launch("random", HOME=os.devnull, XDG_CACHE_HOME=os.devnull)) == here("random")


def test_plain_python_plans_as_compiled_code_does():
    assert regret(launch("ucb-vi", NUMBA_DISABLE_JIT="1")) == here("ucb-vi")
