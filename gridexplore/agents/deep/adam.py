"""Adam (Kingma and Ba 2015) over stacked networks. It treats each number apart, so seeds stay independent."""

from collections.abc import Sequence

import torch
from torch import Tensor

# Gradients below this take steps in proportion to their size, so an error can die out instead of jittering.
EPSILON = 1e-4


class Adam:
    """PyTorch's fused kernel, called directly: `torch.optim` takes longer to prepare a step than to take it.

    There is no momentum. It makes values overshoot, and the max in their targets keeps every overshoot.
    Steps never grow back (AMSGrad, Reddi et al. 2018), or a settled agent would fall into bursts of noise.
    """

    def __init__(self, parameters: Sequence[Tensor], rate: float) -> None:
        self.parameters = [parameter.requires_grad_() for parameter in parameters]
        self._rate = rate
        self._means = [torch.zeros_like(parameter) for parameter in parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in parameters]
        self._peaks = [torch.zeros_like(parameter) for parameter in parameters]

    def step(self, gradients: list[Tensor], number: Tensor) -> None:
        """Steps are numbered from 1."""
        torch._fused_adam_(
            self.parameters,
            gradients,
            self._means,
            self._squares,
            self._peaks,
            [number] * len(gradients),
            amsgrad=True,
            beta1=0.0,
            beta2=0.999,
            lr=self._rate,
            weight_decay=0.0,
            eps=EPSILON,
            maximize=False,
        )


def descend(losses: Tensor, weights: Tensor, optimisers: Sequence[Adam], number: Tensor) -> None:
    """One backward pass from the weighted sum of the losses, and a step of each optimiser."""
    parameters = [parameter for optimiser in optimisers for parameter in optimiser.parameters]
    gradients = iter(torch.autograd.grad(losses, parameters, weights))
    with torch.no_grad():
        for optimiser in optimisers:
            optimiser.step([next(gradients).contiguous() for _ in optimiser.parameters], number)
