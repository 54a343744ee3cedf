"""Adam (Kingma and Ba 2015). It treats each weight separately, so stacked seeds stay independent."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam

# Smaller gradients than this take proportionally smaller steps, so an error can die out instead of jittering.
EPSILON = 1e-4


class Adam:
    """PyTorch's functional form of Adam. Its `Optimizer` class is slower, and takes a second to import.

    There is no momentum: it makes values overshoot, and the max in a TD target keeps every overshoot.
    Step sizes never grow back (AMSGrad, Reddi et al. 2018), or a settled agent would have bursts of noise.
    """

    def __init__(self, parameters: Sequence[Tensor], rate: float) -> None:
        self.parameters = [parameter.requires_grad_() for parameter in parameters]
        self._rate = rate
        self._means = [torch.zeros_like(parameter) for parameter in parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in parameters]
        self._largest_squares = [torch.zeros_like(parameter) for parameter in parameters]
        # On the parameters' device, so that a captured graph counts its own steps.
        self._steps = [parameter.new_zeros((), dtype=torch.float32) for parameter in parameters]

    def step(self, gradients: list[Tensor]) -> None:
        adam(
            self.parameters,
            gradients,
            self._means,
            self._squares,
            self._largest_squares,
            self._steps,
            fused=True,
            amsgrad=True,
            beta1=0.0,
            beta2=0.999,
            lr=self._rate,
            weight_decay=0.0,
            eps=EPSILON,
            maximize=False,
        )


def descend(losses: Tensor, weights: Tensor | None, optimisers: Sequence[Adam]) -> None:
    """One backward pass from the weighted sum of the losses, and then one step of each optimiser."""
    parameters = [parameter for optimiser in optimisers for parameter in optimiser.parameters]
    gradients = iter(torch.autograd.grad(losses, parameters, weights, materialize_grads=True))
    with torch.no_grad():
        for optimiser in optimisers:
            optimiser.step([next(gradients).contiguous() for _ in optimiser.parameters])
