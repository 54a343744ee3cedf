"""Many small networks of one shape, stacked so that one matrix product serves them all."""

import copy
import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import leaky_relu_

from gridexplore.agents.deep.engine.adam import Adam

_LEAK = 0.1  # with plain ReLU, all of a state's units can die, and then its outputs never change again
_FEWEST_OWN_UNITS = 8
_SHARED_RATE = 0.1


class Stack:
    """Makes the weights of a stack of networks, each drawn from its own seed's random stream."""

    def __init__(self, rngs: Sequence[Generator], device: str) -> None:
        self.rngs = rngs
        self.device = device

    def normal(self, rows: int, columns: int, sd: float) -> Tensor:
        """[network, row, column]."""
        draws = np.stack([rng.standard_normal((rows, columns), np.float32) for rng in self.rngs])
        return torch.from_numpy(draws).mul_(sd).to(self.device)

    def repeated(self, copies: int) -> "Stack":
        """A stack with several networks in a row for each network of this one."""
        return Stack([rng for rng in self.rngs for _ in range(copies)], self.device)


class Mlp:
    """Leaky ReLU networks from [network, row, input] to [network, row, output].

    One-hot inputs may be given as indices, [network, row], which turns the first product into a look-up.
    There are no biases, because through them one state's update would move the outputs of every other.
    """

    def __init__(self, stack: Stack, sizes: Sequence[int], first_sd: float, last_sd: float) -> None:
        sds = [first_sd, *((2 / size) ** 0.5 for size in sizes[1:-2]), last_sd]
        self.weights = [stack.normal(*shape, sd) for shape, sd in zip(pairwise(sizes), sds, strict=True)]
        self._first_rows = torch.arange(len(stack.rngs), device=stack.device)[:, None] * sizes[0]
        self._several = len(stack.rngs) > 1

    def __call__(self, inputs: Tensor) -> Tensor:
        first, *later = self.weights
        outputs = torch.bmm(inputs, first) if inputs.is_floating_point() else self.look_up(first, inputs)
        for weight in later:
            outputs = torch.bmm(leaky_relu_(outputs, _LEAK), weight)
        return outputs

    def look_up(self, table: Tensor, hot: Tensor) -> Tensor:
        """The product of one-hot inputs with a [network, input, column] table."""
        return torch.embedding(table.flatten(0, 1), hot + self._first_rows if self._several else hot)

    def optimisers(self, rate: float) -> list[Adam]:
        """Later layers serve every state at once, so they take smaller steps."""
        return [Adam(self.weights[:1], rate), Adam(self.weights[1:], rate * _SHARED_RATE)]


class HeadedMlp(Mlp):
    """The outputs fall into equal heads, such as one for each action, and each has hidden units of its own.

    So learning about one action leaves the others nearly as they were, and an untried one stays near 0.
    """

    def __init__(
        self, stack: Stack, sizes: Sequence[int], heads: int, first_sd: float = 0.1, last_sd: float = 0.2
    ) -> None:
        super().__init__(stack, sizes, first_sd, last_sd)
        width, outputs = sizes[-2:]
        groups = min(heads, max(1, width // _FEWEST_OWN_UNITS))
        group_of_output = torch.arange(outputs) // (outputs // heads) % groups
        connected = (torch.arange(width)[:, None] % groups == group_of_output).float().to(stack.device)
        self.weights[-1].mul_(connected).requires_grad_().register_hook(connected.mul)  # type: ignore[no-untyped-call]


class Frozen:
    """A copy of a network that is not trained. `finish` is applied to its outputs.

    `rows` is how many inputs it will be given before its weights next change. If they are one-hot and outnumber
    the states, it works out each state's outputs once, and looks them up from then on.
    """

    def __init__(
        self, network: Mlp, rows: float = math.inf, finish: Callable[[Tensor], Tensor] = Tensor.detach
    ) -> None:
        self._network = copy.copy(network)
        self._network.weights = [weight.detach().clone() for weight in network.weights]
        self._tabulates = rows >= network.weights[0].shape[1]
        self._finish = finish
        self._table: Tensor | None = None

    def __call__(self, inputs: Tensor) -> Tensor:
        if inputs.is_floating_point() or not self._tabulates:
            return self._finish(self._network(inputs))
        if self._table is None:
            networks, states, _ = self._network.weights[0].shape
            self._table = self._finish(self._network(torch.arange(states).expand(networks, states)))
        return self._network.look_up(self._table, inputs)

    def load(self, network: Mlp) -> None:
        """Copy another network's weights. It is done in place, since a captured graph keeps their address."""
        for mine, theirs in zip(self._network.weights, network.weights, strict=True):
            mine.copy_(theirs.detach())
        self._table = None


def random_mlp(stack: Stack, sizes: Sequence[int], output_sd: float) -> Mlp:
    """Networks whose outputs differ from one input to the next with about this deviation."""
    return Mlp(stack, sizes, 1.0, output_sd * (2 / sizes[-2]) ** 0.5)
