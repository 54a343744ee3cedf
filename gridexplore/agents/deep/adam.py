"""Adam (Kingma and Ba 2015) over stacked networks. It treats each number apart, so seeds stay independent."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam

# Gradients below this take steps in proportion to their size, so an error can die out instead of jittering.
EPSILON = 1e-4


class Adam:
    """PyTorch's fused step, without its `Optimizer` class, which is slow to load and slows every step.

    There is no momentum. It makes values overshoot, and the max in their targets keeps every overshoot.
    """

    def __init__(self, parameters: Sequence[Tensor], rate: float) -> None:
        self.parameters = [parameter.requires_grad_() for parameter in parameters]
        self._rate = rate
        self._means = [torch.zeros_like(parameter) for parameter in parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in parameters]
        self._steps = [parameter.new_zeros(()) for parameter in parameters]

    def step(self, gradients: list[Tensor]) -> None:
        adam(
            self.parameters,
            gradients,
            self._means,
            self._squares,
            [],
            self._steps,
            fused=True,
            amsgrad=False,
            beta1=0.0,
            beta2=0.999,
            lr=self._rate,
            weight_decay=0.0,
            eps=EPSILON,
            maximize=False,
        )


def descend(loss: Tensor, optimisers: Sequence[Adam]) -> None:
    """One backward pass, and a step of each optimiser."""
    gradients = iter(torch.autograd.grad(loss, [p for each in optimisers for p in each.parameters]))
    with torch.no_grad():
        for optimiser in optimisers:
            optimiser.step([next(gradients).contiguous() for _ in optimiser.parameters])
