"""Users' code runs in worker processes, which never lock their parent or outlive it."""

import contextlib
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

import gridexplore
from gridexplore.errors import AgentError, InputError, StoppedError
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.race import Race

AGENT = """import faulthandler, os
class Agent:
    def __init__(self, problem, rng):
        pass
    def act(self, step, state):
        if step == 5:
            {deed}
        return 1
    def learn(self, *transition):
        pass
"""


def start(agent, level="four-rooms", code=None):
    lineup = Lineup(gridexplore.load(level), [agent], 20, objects={agent: code} if code else {})
    return contextlib.closing(Race(lineup, lineup.choices()))


def test_a_race_shows_of_an_agent_in_a_worker_what_it_does_alone():
    class Counter:
        def __init__(self, problem, rng):
            self.rng, self.counts = rng, np.zeros((problem.states, problem.actions))

        def act(self, step, state):
            return self.rng.integers(4)

        def learn(self, step, state, action, *rest):
            self.counts[state, action] += 1

        def layers(self):
            return {"count": self.counts, "process": np.full(len(self.counts), os.getpid())}

    alone = gridexplore.start("lake", Counter, 20)
    with start("notebook::Counter", "lake", code=Counter) as race:
        while not race.finished:
            race.tick(), race.leap(3)
        (end,) = race.frame(plan_step=0).snapshots
    assert np.array_equal(race.replay().tapes[0].steps(), alone.trace(10**4))
    assert np.array_equal(end.visits, alone.visits)
    assert np.array_equal(end.plan.layers["count"], alone.visits)
    assert np.array_equal(end.regret_by_pair, alone.loop_state.regret_by_pair)
    assert end.regret == alone.progress.regret > 0
    assert end.plan.layers["process"][0] != os.getpid()


def test_an_object_that_cannot_be_sent_is_refused_in_one_line():
    class Locked:
        lock = threading.Lock()

    with pytest.raises(InputError, match=r"^notebook::Locked: cannot be sent[^\n]*$"):
        start("notebook::Locked", code=Locked)


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ("breakpoint()", "has no terminal"),
        ("input()", "EOFError"),
        ("faulthandler._sigsegv()", "line 7 in act"),
    ],
)
def test_an_agent_fails_alone_and_its_race_can_still_be_rewound(write, capfd, monkeypatch, deed, message):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    write("a.py", AGENT.format(deed=f"print('scribble'); os.write(2, b'scribble'); {deed}"))
    with start("a.py::Agent") as race:
        for _ in range(5):
            race.tick()
        with pytest.raises(AgentError, match=message):
            race.tick()
        assert race.playhead().seek(3).snapshots[0].visits.sum() == 3
    assert capfd.readouterr() == ("", "")


def test_closing_a_race_kills_an_agent_that_holds_the_gil(stuck_agent):
    with ThreadPoolExecutor(1) as threads, start(stuck_agent.label) as race:
        drawing = threads.submit(race.frame)
        stuck_agent.wait_until_stuck()
        race.close()
        assert isinstance(drawing.exception(60), StoppedError)
    stuck_agent.wait_until_gone()


def test_no_process_outlives_a_killed_bench(stuck_agent):
    line = f"-m gridexplore bench --headless -l lake --seeds 1 -a {stuck_agent.label}"
    with psutil.Popen([sys.executable, *line.split()], stdin=subprocess.DEVNULL) as bench:
        try:
            stuck_agent.wait_until_stuck()
        finally:
            bench.kill()
    stuck_agent.wait_until_gone()


def test_an_agent_may_print_what_the_encoding_lacks(cli, write, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # as Windows gives a pipe
    write("a.py", AGENT.format(deed="print('ε is small')"))
    done = cli("bench -l four-rooms -a a.py::Agent --episodes 1 --seeds 1")
    assert (done.status, "is small" in done.err) == (0, True)


SLOW_TO_START = """import sys, time, numba, numba.extending
sys.path.append("site-packages")
import slow_library

def spin(forever): ...

@numba.extending.overload(spin)
def compile_slowly(forever):
    time.sleep(slow_library.SECONDS.pop() if slow_library.SECONDS else 0)
    def spin(forever):
        while forever:
            pass
    return spin

class Agent:
    act = learn = None
    def __init__(self, problem, rng):
        compiled = numba.njit(lambda forever: spin(forever))
        compiled(False)
        print("compiled")
        compiled(True)
"""


def test_the_time_limit_ends_compiled_code_but_spares_compiling_and_importing(cli, write):
    write("site-packages/slow_library.py", "import time\ntime.sleep(0.7)\nSECONDS = [0.7]")
    write("a.py", SLOW_TO_START)
    done = cli("bench -l two-arms -a a.py::Agent --seeds 1 --time-limit 0.6")
    assert "compiled" in done.err.splitlines()
    assert "ran out of time: the limit is 0.6 s" in done.err
    assert "line 21 in __init__" in done.err
