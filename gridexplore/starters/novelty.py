"""A starter novelty module: random network distillation. gridexplore runs this file as trusted code.

gridexplore watch deep-sea:size=10 -a novelty-dqn:novelty=THIS_FILE::MyNovelty
gridexplore bench --headless -l deep-sea:size=10 -a novelty-dqn:novelty=THIS_FILE::MyNovelty -a dqn --seeds 3
"""

from typing import Any

from torch import Tensor, nn

OUTPUTS = 8  # for each action


def network(inputs: int, outputs: int) -> nn.Module:
    """It has no biases, through which learning about one state would make every other look familiar."""
    return nn.Sequential(nn.Linear(inputs, 64, bias=False), nn.Tanh(), nn.Linear(64, outputs, bias=False))


class MyNovelty(nn.Module):
    """A predictor learns to copy a fixed random network. It is still wrong about whatever has not been tried.

    A module may also define begin_episode(), observe(step) and intrinsic_reward(batch): see neural-agents.md.
    """

    def __init__(self, obs_size: int, actions: int) -> None:
        super().__init__()
        self.actions = actions
        self.target = network(obs_size, actions * OUTPUTS).requires_grad_(False)
        self.predictor = network(obs_size, actions * OUTPUTS)

    def forward(self, obs: Tensor) -> Tensor:
        """From [batch, obs_size] to [batch, actions]: about 1 for an untried action, near 0 for a known one."""
        return self.error(obs) ** 3  # the cube removes the small errors that a network always keeps

    def loss(self, batch: Any) -> Tensor:
        """Its mean is minimised for you. A batch has obs, action, reward, next_obs and not_done."""
        return self.error(batch.obs).gather(1, batch.action[:, None])

    def error(self, obs: Tensor) -> Tensor:
        """The mean of (predictor - target)² over each action's outputs. Targets of ±1 make it start near 1."""
        difference: Tensor = self.predictor(obs) - self.target(obs).sign()
        return difference.square().view(len(obs), self.actions, OUTPUTS).mean(dim=2)
