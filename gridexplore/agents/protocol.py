"""What the loop asks of an agent. Built-in agents and users' agents follow the same protocol.

An agent is an ordinary object with the methods of `Agent`. If its class is marked `@compiled`, then
`begin_episode`, `act` and `learn` run as machine code. Otherwise the same loop runs them as plain Python.

Two more methods are optional. Each gives the chance of every action, as [step, state, action] or
[state, action], or None if there is no such policy:

policy()     the policy for this episode, if it is fixed before the episode's first action
recommend()  the policy that the agent would hand over if learning stopped now
"""

from typing import Protocol

from gridexplore.support.arrays import Floats

UNDECIDED = -1  # in place of an action that has yet to be chosen

Layers = dict[str, Floats]
"""Named arrays, as [state] or [state, action]. The app draws any name, and gives these a meaning:

value        the number that the agent picks its action by
estimate     that value without its bonus or noise
bonus        what optimism or novelty adds
noise        what sampling adds
uncertainty  half the width of the agent's interval, or the deviation of its posterior
count        how many tries the estimate rests on
policy       the chance of each action

posterior_alpha, posterior_beta    of each arm's Beta posterior, which is then drawn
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
