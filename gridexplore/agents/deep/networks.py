"""Many small networks of one shape, stacked so that one matrix product serves them all."""

import copy
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor


class Stack:
    """Makes the tensors of a stack of networks. Each member draws from its own seed's random stream."""

    def __init__(self, rngs: Sequence[Generator], device: str) -> None:
        self.rngs = rngs
        self.device = device

    def normal(self, rows: int, columns: int, sd: float) -> Tensor:
        """[member, row, column]."""
        draws = np.stack([rng.standard_normal((rows, columns), np.float32) for rng in self.rngs])
        return torch.from_numpy(draws).mul_(sd).to(self.device)

    def zeros(self, rows: int, columns: int) -> Tensor:
        return torch.zeros(len(self.rngs), rows, columns, device=self.device)

    def repeated(self, copies: int) -> "Stack":
        """A stack with several members in a row for each member of this one."""
        return Stack([rng for rng in self.rngs for _ in range(copies)], self.device)


class Mlp:
    """ReLU networks from [member, row, input] to [member, row, output].

    One-hot inputs may be given as whole numbers, [member, row], which spares the first product.
    """

    def __init__(
        self,
        stack: Stack,
        sizes: Sequence[int],
        *,
        first_sd: float,
        last_sd: float,
        biased: bool = True,
        masks: Sequence[Tensor | None] = (),
    ) -> None:
        """`masks` has an [input, output] array for each layer, with 0 where there is no connection."""
        sds = [first_sd, *((2 / size) ** 0.5 for size in sizes[1:-2]), last_sd]
        shapes = list(pairwise(sizes))
        self.weights = [stack.normal(*shape, sd) for shape, sd in zip(shapes, sds, strict=True)]
        self.biases = [stack.zeros(1, size) for size in sizes[1:]] if biased else []
        self._masks = list(masks) or [None] * len(shapes)
        self._first_rows = torch.arange(len(stack.rngs), device=stack.device)[:, None] * sizes[0]

    @property
    def parameters(self) -> list[Tensor]:
        return self.weights + self.biases

    def __call__(self, inputs: Tensor) -> Tensor:
        return self.layer(-1, self.hidden(inputs))

    def hidden(self, inputs: Tensor) -> Tensor:
        """The last hidden layer."""
        for index in range(len(self.weights) - 1):
            inputs = self.layer(index, inputs).relu_()
        return inputs

    def layer(self, index: int, inputs: Tensor) -> Tensor:
        weight, mask = self.weights[index], self._masks[index]
        if mask is not None:
            weight = weight * mask
        if not inputs.is_floating_point():
            rows = self.look_up(weight, inputs)
            return rows + self.biases[index] if self.biases else rows
        return torch.baddbmm(self.biases[index], inputs, weight) if self.biases else torch.bmm(inputs, weight)

    def look_up(self, table: Tensor, hot: Tensor) -> Tensor:
        """The product of one-hot inputs with a [member, input, column] table."""
        return torch.embedding(table.flatten(0, 1), hot + self._first_rows)

    def copy(self) -> "Mlp":
        return copy.deepcopy(self)

    @torch.no_grad()
    def load(self, other: "Mlp") -> None:
        for mine, theirs in zip(self.parameters, other.parameters, strict=True):
            mine.copy_(theirs)


class Fixed:
    """A network that is never trained, so that its answer to each one-hot input is worked out only once."""

    def __init__(self, network: Mlp) -> None:
        self._network = network
        self._answers: Tensor | None = None

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.is_floating_point():
            return self._network(inputs)
        if self._answers is None:
            members, size, _ = self._network.weights[0].shape
            self._answers = self._network(torch.arange(size).expand(members, size))
        return self._network.look_up(self._answers, inputs)


def own_units(width: int, actions: int, outputs_each: int, device: str) -> Tensor:
    """A [hidden unit, output] mask that deals the units out among the actions."""
    groups = min(actions, max(1, width // 8))
    owner = torch.arange(actions * outputs_each, device=device) // outputs_each % groups
    return (torch.arange(width, device=device)[:, None] % groups == owner).float()
