"""The seeds of one neural agent, which look, act and learn in step. A lone agent is a team of one."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from gridexplore.agents.deep.adam import descend
from gridexplore.agents.deep.launch import Launcher
from gridexplore.agents.deep.learner import Lesson, Setting
from gridexplore.agents.deep.member import Member
from gridexplore.agents.deep.networks import Stack
from gridexplore.agents.deep.recipe import NeuralRecipe
from gridexplore.agents.deep.replay import Replay, Transition
from gridexplore.agents.deep.retina import Retina
from gridexplore.arrays import Floats
from gridexplore.world.problem import Problem


class Team:
    """Each step is `look`, then every member's `act` and `learn`, then `learn`."""

    def __init__(
        self, recipe: NeuralRecipe, device: str, problems: Sequence[Problem], rngs: Sequence[Generator]
    ) -> None:
        torch.set_num_threads(1)  # more only slow networks this small, and would change the order of sums
        seeds, stack = len(rngs), Stack(rngs, device)
        self._recipe = recipe
        self._setting = Setting(problems[0], stack, Retina(recipe.observation, problems, stack))
        self._replay = Replay(
            recipe.replay_rows(problems[0]), recipe.recency, recipe.priority * (problems[0].horizon - 1), rngs
        )
        self.learner = recipe.build_learner(self._setting)
        self.members = [
            Member(self, index, self.learner.chooser(rng), problem.senses.television(rng), rng)
            for index, (problem, rng) in enumerate(zip(problems, rngs, strict=True))
        ]
        self.reader = Launcher(self._read, [(3, seeds, 1)], device)
        lesson_shapes = [(seeds, recipe.batch, len(Transition._fields)), (seeds, recipe.batch), (3, seeds, 1)]
        self.updater = Launcher(self._update, lesson_shapes, device)
        self._learning = np.ones((seeds, 1), np.float32)
        self._looked_at: Sequence[int] = ()
        self._survey: NDArray[np.float32] | None = None

    def look(self, states: Sequence[int]) -> None:
        """Read the networks at the state that each seed is in."""
        pictures = [member.television.picture(s) for member, s in zip(self.members, states, strict=True)]
        (inputs,) = self.reader.inputs
        inputs[0, :, 0], inputs[1, :, 0], inputs[2] = states, pictures, self._replay.added
        self.readings: Floats = self.reader().cpu().numpy()[:, 0].astype(np.float64)
        self._looked_at = states

    def learn(self) -> None:
        """Remember every member's last transition, and update the networks if that is due."""
        self._replay.add(
            [member.last for member in self.members], [i for i, m in enumerate(self.members) if m.discovered]
        )
        self._looked_at, self._survey = (), None
        updates, waiting = divmod(self._replay.added, self._recipe.update_every)
        if not waiting:
            transitions, weights, (beta, steps, learning) = self.updater.inputs
            self._replay.sample(transitions, weights)
            beta[:, 0] = [member.chooser.beta for member in self.members]
            steps[:], learning[:] = self._replay.added, self._learning
            self.updater()
            self.learner.after_update(updates)

    def retire(self, index: int) -> None:
        """Leave a finished seed's networks as they are while the others go on."""
        self._learning[index] = 0

    def survey(self, index: int) -> Floats:
        """One seed's readings of every state, [state, quantity, action]."""
        if self._survey is None:
            self._survey = self._read_every_state()
        readings = self._survey[index].astype(np.float64)
        if self._looked_at:  # a product of another shape rounds differently
            readings[self._looked_at[index]] = self.readings[index]
        return readings

    def _read_every_state(self) -> NDArray[np.float32]:
        states, pieces = range(self._setting.problem.states), []
        for first in states[:: self._recipe.batch]:  # in pieces, so as to take no more memory than an update
            some = states[first : first + self._recipe.batch]
            inputs = np.empty((3, len(self.members), len(some)), np.float32)
            inputs[0], inputs[2] = some, [[member.steps] for member in self.members]
            inputs[1] = [[member.television.picture(state) for state in some] for member in self.members]
            pieces.append(self._read(torch.from_numpy(inputs).to(self._setting.stack.device)).cpu().numpy())
        return np.concatenate(pieces, axis=1)

    @torch.no_grad()
    def _read(self, inputs: Tensor) -> Tensor:
        states, pictures, steps = inputs.unbind()
        return self.learner.read(self._setting.retina(states, pictures), steps)

    @torch.enable_grad()  # type: ignore[no-untyped-call]
    def _update(self, transitions: Tensor, weights: Tensor, by_seed: Tensor) -> Tensor:
        state, picture, action, reward, next_state, next_picture, ended, lot = transitions.unbind(2)
        beta, steps, learning = by_seed.unbind()
        retina = self._setting.retina
        lesson = Lesson(
            seen=retina(state, picture),
            action=action.long(),
            reward=reward / self._setting.reward_unit,
            next_seen=retina(next_state, next_picture),
            going_on=1 - ended,
            lot=lot,
            weight=weights,
            beta=beta,
            steps=steps,
        )
        loss = (self.learner.loss(lesson) * (learning / self._recipe.batch)).sum()
        descend(loss, self.learner.optimisers)
        return loss.detach()
