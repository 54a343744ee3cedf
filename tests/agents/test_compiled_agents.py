"""`@gridexplore.compiled` on a user's class."""

from pathlib import Path

import numpy as np
import pytest

import gridexplore
from gridexplore.errors import AgentError

AGENT = """import gridexplore, numpy as np
@gridexplore.compiled
class A:
    def __init__(self, problem, rng):
        self.q, self.total, self.past, self.rng = np.zeros(2), 0, [], rng
    def act(self, step, state):
        {act}
    def learn(self, step, state, action, reward, next_state, terminated):
        {learn}
"""


class Counter:
    def __init__(self):
        self.steps = 0

    def tick(self):
        self.steps += 1


class Plain:
    """It uses what ordinary code would: allocation, in-place arithmetic, a helper object and a property."""

    decay = 0.9

    def __init__(self, problem, rng):
        self.problem, self.rng, self.counter, self.epsilon = problem, rng, Counter(), 1.0
        self.q, self.trace = np.zeros((2, problem.states, problem.actions))
        self.log = ["never used by the compiled methods"]

    @property
    def explores(self):
        return self.rng.random() < self.epsilon

    def act(self, step, state):
        if self.explores:
            return self.rng.integers(0, self.problem.actions)
        return np.argmax(self.q[state] + 0.01 * self.trace[state])

    def learn(self, step, state, action, reward, next_state, terminated):
        self.counter.tick()
        self.epsilon *= 0.999
        self.trace *= self.decay
        self.trace[state, action] = 1
        self.q += 0.1 * (reward + 0.9 * self.q[next_state].max() - self.q[state, action]) * self.trace

    def layers(self, step):
        return {"value": self.q}


@gridexplore.compiled
class Compiled(Plain):
    pass


def test_a_compiled_agent_takes_the_steps_of_the_plain_one():
    plain, compiled = (gridexplore.start("river-swim", agent) for agent in (Plain, Compiled))
    assert np.array_equal(plain.trace(2000), np.concatenate([compiled.trace(700), compiled.trace(1300)]))
    assert (compiled.agent.inner.counter.steps, compiled.agent.inner.epsilon) == (
        2000,
        plain.agent.inner.epsilon,
    )
    assert compiled.agent.layers(0)["value"] == pytest.approx(plain.agent.layers(0)["value"])


def test_the_starter_learns_and_an_edit_takes_effect(cli):
    assert cli("new agent --compiled").status == 0
    line = "bench -l four-rooms -a my_agent.py::MyAgent --seeds 2 --jobs 1 --json"
    assert cli(line).json["results"][0]["final_regret"] == [0, 0]
    file = Path("my_agent.py")
    file.write_text(file.read_text("utf-8").replace("+= self.alpha *", "+= 0.0 *"), "utf-8")
    assert min(cli(line).json["results"][0]["final_regret"]) > 0.9


@pytest.mark.parametrize(
    ("act", "learn", "expected"),
    [
        ("return 0", "self.total += reward", ["line 9", "total starts as int64", "0.0"]),
        ("return 0", "self.past.append(reward)", ["line 9", "past is a list"]),
        ("return 0", "self.q = self.q + 1", ["line 9", "self.q[:] ="]),
        ("return self.totl", "pass", ["line 7", "did you mean 'total'"]),
        ("return int(2**self.total > 9)", "pass", ["line 7", "float(base) ** exponent"]),
        ("return int((state + 2) ** -1 > 0)", "pass", ["line 7", "float(base) ** exponent"]),
        ("return int(1 / state**2 > 9)", "pass", ["ZeroDivisionError"]),
        ("return self.rng.integers(2)", "pass", ["line 7", "rng.integers(0, n)"]),
        ("return 0.5", "pass", ["line 6, in act", "wrong type"]),
        ("return 2", "pass", ["illegal action: act(0, 0) returned 2", "line 6, in act"]),
        ("return 0", "self.q[state + 9] = 1", ["IndexError"]),
    ],
)
def test_a_fault_gets_one_short_message(write, act, learn, expected):
    write("a.py", AGENT.format(act=act, learn=learn))
    with pytest.raises(AgentError) as raised:
        gridexplore.run("two-arms", "a.py::A")
    message = str(raised.value)
    assert [text for text in expected if text not in message] == []
    assert message.count("\n") <= 2


def test_a_class_with_slots_is_refused():
    slotted = gridexplore.compiled(type("Slotted", (), {"__slots__": ("t",), "act": 0, "learn": 0}))
    slotted.__init__ = lambda *given: None
    with pytest.raises(AgentError, match="__slots__"):
        gridexplore.start("two-arms", slotted)
