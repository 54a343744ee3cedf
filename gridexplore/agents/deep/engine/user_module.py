"""One seed's instance of a user's novelty class: how it is made, called, checked and trained."""

import copy
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from gridexplore.agents.deep.engine.adam import Adam, descend
from gridexplore.agents.deep.engine.batch import Batch
from gridexplore.agents.user.code import UserCode
from gridexplore.agents.user.crashes import guarded
from gridexplore.agents.user.generators import GlobalGenerators
from gridexplore.errors import AgentError
from gridexplore.support.jit.failures import source_line

_PARAMETERS = {
    "__init__": ("obs_size", "actions"),
    "forward": ("obs",),
    "loss": ("batch",),
    "intrinsic_reward": ("batch",),
    "observe": ("step",),
    "begin_episode": (),
}


class UserModule:
    """docs/neural-agents.md describes the methods that a module may have. Any fault in one is an AgentError."""

    def __init__(self, code: UserCode, obs_size: int, actions: int, rate: float, seed: int) -> None:
        self._name, self._actions, self._rate = code.name, actions, rate
        self._generators = GlobalGenerators(seed)
        self._optimiser: Adam | None = None
        with GlobalGenerators(seed).in_use():  # a library may draw as it is imported, for the first seed only
            self._class = code.load()
        self._check_class()
        with self._generators.in_use():
            self._module: nn.Module = guarded(lambda: self._class(obs_size, actions))
        if not hasattr(self._module, "training"):
            raise self._fault("__init__", "must begin with super().__init__()")
        if self._trainable() and not self.defines("loss"):
            cause = "has weights but no method loss(self, batch) to train them"
            raise self._fault(None, f"{cause}; add one, or freeze them with requires_grad_(False)")
        guarded(self._module.eval)

    def defines(self, method: str) -> bool:
        return getattr(self._class, method, None) not in (None, getattr(nn.Module, method, None))

    def novelty(self, obs: Tensor) -> Tensor:
        """[row, action], or [row, 1] if it is the novelty of states."""
        rows = len(obs)
        shapes = [(rows,), (rows, self._actions), (rows, 1)]
        if rows == 1:  # `squeeze()` drops the batch's axis too
            shapes += [(), (self._actions,)]
        expected = f"[batch] = [{rows}] or [batch, actions] = [{rows}, {self._actions}]"
        return self._checked("forward", self._call(self._module, obs), shapes, expected).reshape(rows, -1)

    def intrinsic_reward(self, batch: Batch) -> Tensor:
        """The module's own if it has one. Otherwise the novelty of the state reached, or of the action taken."""
        if self.defines("intrinsic_reward"):
            return self._one_per_row("intrinsic_reward", self._call_method("intrinsic_reward", batch), batch)
        of_next_state = self.novelty(batch.next_obs)
        if of_next_state.shape[1] == 1:
            return of_next_state[:, 0] * batch.not_done
        return self.novelty(batch.obs).gather(1, batch.action[:, None])[:, 0]

    def observe(self, step: Batch) -> Tensor:
        answer = self._call_method("observe", step)
        if answer is None or isinstance(answer, int | float):
            answer = torch.tensor(float(answer or 0))
        return self._one_per_row("observe", answer, step)

    def begin_episode(self) -> None:
        if self.defines("begin_episode"):
            self._call_method("begin_episode")

    def train(self, batch: Batch) -> None:
        """One step of Adam on the mean of the module's loss."""
        if not self.defines("loss"):
            return
        with self._generators.in_use():
            guarded(self._module.train)
            loss = guarded(lambda: self._module.loss(batch))  # type: ignore[operator]
            self._checked("loss", loss)
            if not (loss.requires_grad and self._trainable()):
                raise self._fault(
                    "loss", "returned a loss that depends on none of the module's trained weights"
                )
            # It is made late because lazy layers have no weights until they are first used.
            optimiser = self._optimiser = self._optimiser or guarded(
                lambda: Adam(self._trainable(), self._rate)
            )
            try:
                descend(loss.mean(), None, [optimiser])
            except Exception as error:  # the backward pass has no line of the user's to show
                cause = str(error).partition("\n")[0]
                raise self._fault("loss", f"returned a loss whose gradient failed: {cause}") from error
            guarded(self._module.eval)

    def copy(self) -> "UserModule":
        """One that can be called without any effect on this one."""
        twin = copy.copy(self)
        twin._generators = copy.copy(self._generators)
        try:
            with _CopyWithoutGradients():
                twin._module = copy.deepcopy(self._module)
        except Exception as error:  # an attribute is free to raise anything at being copied
            raise self._fault(
                None, f"is copied to draw its heatmap, and copy.deepcopy failed: {error}"
            ) from None
        return twin

    def _trainable(self) -> list[Tensor]:
        return [parameter for parameter in self._module.parameters() if parameter.requires_grad]

    def _call_method(self, method: str, *arguments: Any) -> Any:
        return self._call(getattr(self._module, method), *arguments)

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._generators.in_use(), torch.no_grad():
            return guarded(lambda: function(*arguments))

    def _check_class(self) -> None:
        if isinstance(self._class, nn.Module):
            self._class = type(self._class)
            raise self._fault(None, "is an instance; give its class, so that each seed can make its own")
        if not (isinstance(self._class, type) and issubclass(self._class, nn.Module)):
            raise self._fault(None, "is not a subclass of torch.nn.Module")
        for method, parameters in _PARAMETERS.items():
            usage = f"{method}({', '.join(['self', *parameters])})"
            if not self.defines(method):
                if method in ("__init__", "forward"):
                    raise self._fault(None, f"needs a method {usage}")
            elif inspect.isfunction(function := inspect.getattr_static(self._class, method)):
                try:
                    inspect.signature(function).bind("self", *parameters)
                except TypeError as error:
                    raise self._fault(method, f"is called as {usage}: {error}") from None

    def _one_per_row(self, method: str, output: object, batch: Batch) -> Tensor:
        rows = len(batch.reward)
        shapes = [(rows,), (rows, 1), *[()] * (rows == 1)]
        return self._checked(method, output, shapes, f"[batch] = [{rows}]").reshape(rows)

    def _checked(
        self, method: str, output: object, shapes: Sequence[tuple[int, ...]] = (), expected: str = ""
    ) -> Tensor:
        if not isinstance(output, Tensor):
            returned = "None" if output is None else f"an object of type {type(output).__name__}"
            raise self._fault(method, f"returned {returned}, not a torch.Tensor")
        if shapes and output.shape not in shapes:
            raise self._fault(method, f"returned a tensor of shape {list(output.shape)}, not {expected}")
        numbers = output.detach().to("cpu", torch.float32)
        if not numbers.isfinite().all():
            raise self._fault(method, f"returned {'NaN' if numbers.isnan().any() else 'infinity'}")
        return numbers

    def _fault(self, method: str | None, cause: str) -> AgentError:
        """A message with the line on which the method is defined, or without a method, the class's first one."""
        own = [getattr(self._class, method)] if method else getattr(self._class, "__dict__", {}).values()
        codes = (getattr(inspect.unwrap(each), "__code__", None) for each in (self._class, *own))
        message = f"novelty module {self._name}{f'.{method}' if method else ''} {cause}"
        if code := next(filter(None, codes), None):
            message += "\n" + source_line(code)
        return AgentError(message)


class _CopyWithoutGradients(TorchFunctionMode):
    """`deepcopy` refuses a tensor that was computed with gradients, such as a loss that a module has kept."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))
