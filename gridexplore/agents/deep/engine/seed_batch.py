"""The seeds of one neural agent, which read their networks, act and learn in step."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gridexplore.agents.deep.engine.adam import descend
from gridexplore.agents.deep.engine.batch import Batch
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.graphs import GraphedFunction
from gridexplore.agents.deep.engine.learner import Learner
from gridexplore.agents.deep.engine.replay_buffer import ReplayBuffer, ReplayRow
from gridexplore.agents.deep.engine.seed_agent import SeedAgent
from gridexplore.agents.deep.engine.torch_state import SmallNetworkSettings
from gridexplore.agents.deep.engine.user_novelty import UserNovelty
from gridexplore.agents.protocol import Layers
from gridexplore.support.arrays import Floats
from gridexplore.world.observations import Observations

_AllStates = tuple[NDArray[np.float32], dict[str, NDArray[np.float32]]]  # readings and more layers, by seed


class SeedBatch:
    """Each step is `read`, then every agent's `act` and `learn`, and then `learn`."""

    def __init__(
        self,
        context: BuildContext,
        learner: Learner,
        buffer: ReplayBuffer,
        observations: Sequence[Observations],
    ) -> None:
        self.learner = learner
        self.device = context.stack.device
        self.agents = [
            SeedAgent(
                context, learner.actor(rng), each.television(rng), rng, partial(self._all_states_of, index)
            )
            for index, (each, rng) in enumerate(zip(observations, context.stack.rngs, strict=True))
        ]
        self._context = context
        self._buffer = buffer
        self._even_weights = learner.novelty is not None and learner.novelty.needs_even_weights
        self._user = learner.novelty if isinstance(learner.novelty, UserNovelty) else None

        capture = self.device == "cuda" and self._user is None  # a graph would skip the user's Python
        one, rows = (len(self.agents), 1), (len(self.agents), context.batch_size)
        self.reader = GraphedFunction(self._read, [one] * 3, self.device, capture)
        shapes = [(*rows, len(ReplayRow._fields)), rows, rows, rows, one]
        self.updater = GraphedFunction(self._update, shapes, self.device, capture)
        self._loss_weights = self.updater.inputs[3]
        self._loss_weights[:] = 1 / context.batch_size
        self._states_read: Sequence[int] = ()
        self._all_states: _AllStates | None = None

    def running(self) -> SmallNetworkSettings:
        """Enter this around many steps, so that PyTorch's thread count need not be changed at each one."""
        return SmallNetworkSettings()

    def read(self, states: Sequence[int]) -> None:
        """Give each agent the reading of the state that it is in."""
        if self._user:
            # Done here because in a batch, the loop calls an agent's `begin_episode` only after this reading.
            with SmallNetworkSettings():
                self._user.begin_episodes([agent.between_episodes for agent in self.agents])
            self._all_states = None
        pictures = [agent.television.picture(s) for agent, s in zip(self.agents, states, strict=True)]
        state, picture, steps = self.reader.inputs
        state[:, 0], picture[:, 0], steps[:] = states, pictures, self._buffer.added
        readings = self.reader().cpu().numpy()[:, 0].astype(np.float64)
        for agent, reading in zip(self.agents, readings, strict=True):
            agent.reading = reading
        self._states_read = states

    def learn(self) -> None:
        """Remember every agent's last step, and update the networks if that is due."""
        self._states_read, self._all_states = (), None
        rows = [agent.last for agent in self.agents]
        if self._user and self._user.observes:
            rows = self._observed_by(self._user, rows)
        self._buffer.add(rows, [index for index, agent in enumerate(self.agents) if agent.last_was_novel])
        updates, waiting = divmod(self._buffer.added, self._context.update_every)
        if not waiting:
            sampled, weights, beta, _, steps = self.updater.inputs
            self._buffer.sample(sampled, weights, even=self._even_weights)
            beta[:], steps[:] = [[agent.actor.beta] for agent in self.agents], self._buffer.added
            self.updater()
            self.learner.after_update(updates)

    def retire(self, index: int) -> None:
        """Leave a finished seed's networks as they are while the others go on."""
        self._loss_weights[index] = 0
        if self._user:
            self._user.retire(index)

    def _observed_by(self, user: UserNovelty, rows: list[ReplayRow]) -> list[ReplayRow]:
        """Show the newest steps to a user's modules, and store their answers with the steps."""
        with SmallNetworkSettings():
            newest = torch.tensor(np.array(rows, np.float32)[:, None], device=self.device)
            beta = torch.tensor([[agent.actor.beta] for agent in self.agents], device=self.device)
            answers = user.observe(self._batch(newest, torch.ones_like(beta), beta))
        return [row._replace(episodic=answer) for row, answer in zip(rows, answers, strict=True)]

    def _all_states_of(self, index: int) -> tuple[Floats, Layers]:
        """One seed's readings of every state, [state, quantity, action], and its novelty's own layers."""
        if self._all_states is None:
            with SmallNetworkSettings(), self._user.copies() if self._user else nullcontext():
                self._all_states = self._read_all_states()
        readings, layers = self._all_states[0][index].astype(np.float64), self._all_states[1]

        # A product of another shape rounds differently, and layers must hold the numbers that it chose by.
        if self._states_read and self._loss_weights[index, 0]:
            readings[self._states_read[index]] = self.agents[index].reading
        return readings, {name: layer[index].astype(np.float64) for name, layer in layers.items()}

    @torch.inference_mode()
    def _read_all_states(self) -> _AllStates:
        """It goes through the states a batch at a time, so as to take no more memory than an update."""
        states, size = range(self._context.problem.states), self._context.batch_size
        self._context.steps.copy_(torch.tensor([[agent.steps] for agent in self.agents]))
        readings, layers = [], []
        for first in states[::size]:
            some = states[first : first + size]
            pictures = [[agent.television.picture(state) for state in some] for agent in self.agents]
            inputs = torch.tensor(np.array([[some] * len(self.agents), pictures]), device=self.device)
            obs = self._context.encoder(*inputs)
            readings.append(self.learner.read(obs).cpu())
            layers.append(self.learner.novelty.layers(obs) if self.learner.novelty else {})
        joined = {name: torch.cat([piece[name] for piece in layers], 1).cpu().numpy() for name in layers[0]}
        return torch.cat(readings, 1).numpy(), joined

    @torch.inference_mode()
    def _read(self, states: Tensor, pictures: Tensor, steps: Tensor) -> Tensor:
        self._context.steps.copy_(steps)
        return self.learner.read(self._context.encoder(states, pictures))

    @torch.enable_grad()
    def _update(
        self, rows: Tensor, weights: Tensor, beta: Tensor, loss_weights: Tensor, steps: Tensor
    ) -> Tensor:
        self._context.steps.copy_(steps)
        losses = self.learner.loss(self._batch(rows, weights, beta))
        descend(losses, loss_weights, self.learner.optimisers)
        return losses.detach()

    def _batch(self, rows: Tensor, weights: Tensor, beta: Tensor) -> Batch:
        state, picture, action, reward, next_state, next_picture, not_done, mask, episodic = rows.unbind(2)
        obs, next_obs = self._context.encoder(state, picture), self._context.encoder(next_state, next_picture)
        return Batch(obs, action.long(), reward, next_obs, not_done, episodic, mask, weights, beta)


class SingleSeedAgent:
    """An agent made of a batch of one seed, which it steps by itself."""

    def __init__(self, seeds: SeedBatch) -> None:
        (self._agent,) = seeds.agents
        self.seeds = seeds

    def running(self) -> SmallNetworkSettings:
        return self.seeds.running()

    def begin_episode(self) -> None:
        self._agent.begin_episode()

    def act(self, step: int, state: int) -> int:
        self.seeds.read([state])
        return self._agent.act(step, state)

    def learn(
        self, step: int, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self._agent.learn(step, state, action, reward, next_state, terminated)
        self.seeds.learn()

    def layers(self, step: int) -> Layers:
        return self._agent.layers(step)

    def recommend(self) -> Floats:
        return self._agent.recommend()
