"""A user's novelty class behind the same hook as the built-in ones, with one module for each seed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor

from gridexplore.agents.deep.engine.batch import Batch
from gridexplore.agents.deep.engine.context import BuildContext
from gridexplore.agents.deep.engine.novelty import Novelty
from gridexplore.agents.deep.engine.user_module import UserModule
from gridexplore.agents.user.code import UserCode


class UserNovelty(Novelty):
    """Takes the seed axis off the inputs, and stacks the modules' outputs.

    The modules run on the CPU whatever the DQN's device is, so that they need not know about devices.
    """

    def __init__(self, context: BuildContext, code: UserCode, rate: float) -> None:
        super().__init__()
        self._obs_size, self._actions = context.encoder.size, context.problem.actions
        self._device = context.stack.device
        self._seeds = [
            UserModule(code, self._obs_size, self._actions, rate, int(rng.integers(2**32)))
            for rng in context.stack.rngs
        ]
        self._retired: set[int] = set()
        self.observes = self._seeds[0].defines("observe")
        self.has_own_reward = self._seeds[0].defines("intrinsic_reward")

    def forward(self, obs: Tensor) -> Tensor:
        shape = obs.shape[1], self._actions
        return self._stacked(shape, lambda i, module: module.novelty(self._plain(obs[i])).expand(shape))

    def intrinsic_reward(self, batch: Batch) -> Tensor:
        shape = batch.reward.shape[1:]
        return self._stacked(shape, lambda i, module: module.intrinsic_reward(self._of_seed(batch, i)))

    def loss(self, batch: Batch) -> Tensor:
        """Each module takes its own gradient step here, so it adds nothing to the DQN's loss."""
        for index, module in self._running():
            # The extra replays of a novel step are left out, as they would make one visit look like hundreds.
            ordinary = batch.weight[index].cpu() > 0
            module.train(Batch(*(field[ordinary] for field in self._of_seed(batch, index))))
        return torch.zeros_like(batch.reward)

    def observe(self, newest: Batch) -> list[float]:
        return self._stacked((1,), lambda i, module: module.observe(self._of_seed(newest, i)))[:, 0].tolist()

    def begin_episodes(self, beginning: Sequence[bool]) -> None:
        for index, module in self._running():
            if beginning[index]:
                module.begin_episode()

    def retire(self, index: int) -> None:
        """A finished seed's module is called no more."""
        self._retired.add(index)

    @contextmanager
    def copies(self) -> Iterator[None]:
        """Within this, calls go to copies. So drawing a heatmap changes no run, whatever `forward` does."""
        seeds, retired = self._seeds, self._retired
        self._seeds, self._retired = [module.copy() for module in seeds], set()
        try:
            yield
        finally:
            self._seeds, self._retired = seeds, retired

    def _running(self) -> list[tuple[int, UserModule]]:
        return [(index, module) for index, module in enumerate(self._seeds) if index not in self._retired]

    # Tensors made in inference mode could not be kept in a module's state and changed later.
    @torch.inference_mode(False)
    def _stacked(self, shape: Sequence[int], call: Callable[[int, UserModule], Tensor]) -> Tensor:
        outputs = torch.zeros(len(self._seeds), *shape)
        for index, module in self._running():
            outputs[index] = call(index, module)
        return outputs.to(self._device)

    def _of_seed(self, batch: Batch, index: int) -> Batch:
        own = Batch(*(field[index].to("cpu", copy=True) for field in batch))
        return own._replace(obs=self._plain(own.obs), next_obs=self._plain(own.next_obs))

    def _plain(self, obs: Tensor) -> Tensor:
        """A new [row, feature] tensor, which the module may change or keep."""
        if obs.is_floating_point():
            return obs.to("cpu", copy=True)
        return torch.zeros(len(obs), self._obs_size).scatter_(1, obs[:, None], 1.0)
