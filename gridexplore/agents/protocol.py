"""What the loop asks of an agent, and what an agent may offer besides.

An agent that is a NamedTuple of arrays, with `jit.method` on the three methods of `Agent`, runs compiled.
Any other object runs through the same loop as plain Python.

Two more methods are optional. Each gives chances as [step, state, action] or [state, action], or None:

policy()     what it acts by in this episode, if that is fixed before the episode's first action
recommend()  what it would hand over if learning stopped now
"""

from typing import Protocol

from gridexplore.support.arrays import Floats

Layers = dict[str, Floats]
"""Named arrays over states, or over states and actions. Any name is drawn, and these have a meaning:

value        what the agent takes the largest of
estimate     that value without its bonus or noise
bonus        what optimism or novelty adds
noise        what sampling adds
uncertainty  half the width of the agent's interval, or the deviation of its posterior
count        the tries that the agent's estimate rests on
policy       the chance of each action
"""


class Agent(Protocol):
    def begin_episode(self) -> None: ...

    def act(self, step: int, state: int) -> int: ...

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """`terminated` is false when the horizon cuts an episode. When it is true, `next_state` is `state`."""

    def layers(self, step: int) -> Layers:
        """The agent's numbers for one step of the episode. They may be views of its live tables."""
