"""One seed of a team, as the ordinary agent that the loop expects."""

from typing import TYPE_CHECKING

from numpy.random import Generator

from gridexplore.agents.choosing import uniform_choice
from gridexplore.agents.deep.learner import Chooser
from gridexplore.agents.deep.replay import LOT_BITS, Transition
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.world.observations import Television

if TYPE_CHECKING:
    from gridexplore.agents.deep.team import Team


class Member:
    """Acts on what its team last looked at, and leaves its transition for the team to learn from."""

    def __init__(
        self, team: "Team", index: int, chooser: Chooser, television: Television, rng: Generator
    ) -> None:
        self.chooser = chooser
        self.television = television
        self.last = Transition()
        self.discovered = False
        self.steps = 0
        self._team = team
        self._index = index
        self._rng = rng

    def begin_episode(self) -> None:
        self.chooser.begin_episode()

    def act(self, step: int, state: int) -> int:
        return self.chooser.choose(self._team.readings[self._index])

    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        picture = self.television.picture(state)
        self.television.follow(state, action, next_state)
        next_picture, lot = self.television.picture(next_state), uniform_choice(2**LOT_BITS, self._rng)
        reward /= self._team.reward_unit
        self.last = Transition(state, picture, action, reward, next_state, next_picture, not ended, lot)
        self.discovered = self._rng.random() < self.chooser.novelty(self._team.readings[self._index], action)
        self.steps += 1

    def layers(self, step: int) -> Layers:
        return self.chooser.layers(self._team.survey(self._index))

    def recommend(self) -> Floats:
        return self.chooser.recommend(self._team.survey(self._index))


class Soloist:
    """The only member of a team, which therefore drives the team itself."""

    def __init__(self, team: "Team") -> None:
        (self._member,) = team.members
        self.team = team

    def begin_episode(self) -> None:
        self._member.begin_episode()

    def act(self, step: int, state: int) -> int:
        self.team.look([state])
        return self._member.act(step, state)

    def learn(self, step: int, state: int, action: int, reward: float, next_state: int, ended: bool) -> None:
        self._member.learn(step, state, action, reward, next_state, ended)
        self.team.learn()

    def layers(self, step: int) -> Layers:
        return self._member.layers(step)

    def recommend(self) -> Floats:
        return self._member.recommend()
