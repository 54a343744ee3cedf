"""Adam (Kingma and Ba 2015) over stacked networks. It works on each number apart, so seeds stay independent."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam

BETA1, BETA2, AMS = 0.9, 0.999, False


class Adam:
    """PyTorch's fused step without its `Optimizer` class, which takes a second to load and slows every step."""

    def __init__(self, parameters: Sequence[Tensor], rate: float, epsilon: float = 1e-8) -> None:
        self.parameters = [parameter.requires_grad_() for parameter in parameters]
        self._rate = rate
        self._epsilon = epsilon
        self._means = [torch.zeros_like(parameter) for parameter in parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in parameters]
        self._peaks = [torch.zeros_like(parameter) for parameter in parameters] if AMS else []
        self._steps = [parameter.new_zeros(()) for parameter in parameters]

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor]) -> None:
        adam(
            self.parameters,
            [gradient.contiguous() for gradient in gradients],
            self._means,
            self._squares,
            self._peaks,
            self._steps,
            fused=True,
            amsgrad=AMS,
            beta1=BETA1,
            beta2=BETA2,
            lr=self._rate,
            weight_decay=0.0,
            eps=self._epsilon,
            maximize=False,
        )

    def halt(self, seed: int, seeds: int) -> None:
        """Take away one seed's momentum, so that it stands still while its gradients are 0."""
        for mean in self._means:
            mean.view(seeds, -1)[seed] = 0


def descend(loss: Tensor, optimisers: Sequence[Adam]) -> None:
    """One backward pass, and a step of each optimiser."""
    gradients = iter(torch.autograd.grad(loss, [p for each in optimisers for p in each.parameters]))
    for optimiser in optimisers:
        optimiser.step([next(gradients) for _ in optimiser.parameters])
