"""The seeds of one neural agent, which look, act and learn in step. A lone agent is a team of one."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from gridexplore.agents.deep.adam import descend
from gridexplore.agents.deep.config import NeuralConfig
from gridexplore.agents.deep.launch import Launcher
from gridexplore.agents.deep.learner import Lesson, Setting
from gridexplore.agents.deep.member import Member
from gridexplore.agents.deep.networks import Stack
from gridexplore.agents.deep.replay import Replay, Transition
from gridexplore.agents.deep.retina import Retina
from gridexplore.support.arrays import Floats
from gridexplore.world.observations import Observations
from gridexplore.world.problem import Problem


class Team:
    """Each step is `look`, then every member's `act` and `learn`, then `learn`."""

    def __init__(
        self,
        config: NeuralConfig,
        device: str,
        problem: Problem,
        observations: Sequence[Observations],
        rngs: Sequence[Generator],
    ) -> None:
        torch.set_num_threads(1)  # more only slow networks this small, and would change the order of sums
        seeds, stack = len(rngs), Stack(rngs, device)
        self._config = config
        self._setting = Setting(problem, stack, Retina(config.observation, observations, stack))
        self._replay = Replay(
            config.replay_rows(problem), config.recency, config.priority * (problem.horizon - 1), rngs
        )
        self.learner = config.build_learner(self._setting)
        self.members = [
            Member(self, index, self.learner.chooser(rng), each.television(rng), rng)
            for index, (each, rng) in enumerate(zip(observations, rngs, strict=True))
        ]
        self.reader = Launcher(self._read, [(seeds, 1)] * 3, device)
        rows = seeds, config.batch
        shapes = [(*rows, len(Transition._fields)), rows, rows, (seeds, 1), (seeds, 1), ()]
        self.updater = Launcher(self._update, shapes, device)
        self.reward_unit = self._setting.reward_unit
        self._loss_weights = self.updater.inputs[2]
        self._loss_weights[:] = 1 / config.batch
        self._looked_at: Sequence[int] = ()
        self._survey: NDArray[np.float32] | None = None

    def look(self, states: Sequence[int]) -> None:
        """Read the networks at the state that each seed is in."""
        pictures = [member.television.picture(s) for member, s in zip(self.members, states, strict=True)]
        state, picture, steps = self.reader.inputs
        state[:, 0], picture[:, 0], steps[:] = states, pictures, self._replay.added
        self.readings: Floats = self.reader().cpu().numpy()[:, 0].astype(np.float64)
        self._looked_at = states

    def learn(self) -> None:
        """Remember every member's last transition, and update the networks if that is due."""
        self._replay.add(
            [member.last for member in self.members], [i for i, m in enumerate(self.members) if m.discovered]
        )
        self._looked_at, self._survey = (), None
        updates, waiting = divmod(self._replay.added, self._config.update_every)
        if not waiting:
            transitions, weights, _, beta, steps, number = self.updater.inputs
            self._replay.sample(transitions, weights, even=self.learner.needs_even_weights)
            beta[:, 0] = [member.chooser.beta for member in self.members]
            steps[:], number[()] = self._replay.added, updates
            self.updater()
            self.learner.after_update(updates)

    def retire(self, index: int) -> None:
        """Leave a finished seed's networks as they are while the others go on."""
        self._loss_weights[index] = 0

    def survey(self, index: int) -> Floats:
        """One seed's readings of every state, [state, quantity, action]."""
        if self._survey is None:
            self._survey = self._read_every_state()
        readings: Floats = self._survey[index].astype(np.float64)
        if self._looked_at:  # a product of another shape rounds differently
            readings[self._looked_at[index]] = self.readings[index]
        return readings

    def _read_every_state(self) -> NDArray[np.float32]:
        states, pieces = range(self._setting.problem.states), []
        for first in states[:: self._config.batch]:  # in pieces, so as to take no more memory than an update
            some = states[first : first + self._config.batch]
            inputs = np.empty((3, len(self.members), len(some)), np.float32)
            inputs[0], inputs[2] = some, [[member.steps] for member in self.members]
            inputs[1] = [[member.television.picture(state) for state in some] for member in self.members]
            pieces.append(self._read(*torch.from_numpy(inputs).to(self._setting.stack.device)).cpu().numpy())
        return np.concatenate(pieces, axis=1)

    @torch.inference_mode()
    def _read(self, states: Tensor, pictures: Tensor, steps: Tensor) -> Tensor:
        return self.learner.read(self._setting.retina(states, pictures), steps)

    @torch.enable_grad()
    def _update(
        self,
        transitions: Tensor,
        weights: Tensor,
        loss_weights: Tensor,
        beta: Tensor,
        steps: Tensor,
        number: Tensor,
    ) -> Tensor:
        state, picture, action, reward, next_state, next_picture, going_on, lot = transitions.unbind(2)
        seen, next_seen = self._setting.retina(state, picture), self._setting.retina(next_state, next_picture)
        losses = self.learner.loss(
            Lesson(seen, action.long(), reward, next_seen, going_on, lot, weights, beta, steps)
        )
        descend(losses, loss_weights, self.learner.optimisers, number)
        return losses.detach()
