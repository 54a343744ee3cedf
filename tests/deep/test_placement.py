"""What can be checked of the GPU path without a GPU."""

import pytest

import gridexplore
from gridexplore.agents.registry import choose_agent
from gridexplore.support.seeding import agent_stream

CASES = [
    (level, f"{agent}:observation={observation}")
    for agent in ("dqn", "rnd-dqn", "count-dqn", "icm-dqn", "boot-dqn")
    for level, observation in (("key-door", "one-hot"), ("noisy-tv", "one-hot"), ("noisy-tv", "image"))
]
CASES += [("key-door", f"{agent}:preset=textbook") for agent in ("rnd-dqn", "count-dqn", "icm-dqn")] + [
    ("dial", "ddpg")
]


@pytest.mark.parametrize(("level", "agent"), CASES)
def test_acting_and_updating_stay_on_the_device_and_never_read_a_value_back(level, agent):
    """Meta tensors have no values, so anything that would break a captured graph by waiting for one fails."""
    from torch import Tensor
    from torch.utils._python_dispatch import TorchDispatchMode
    from torch.utils._pytree import tree_leaves

    class OnlyOnDevice(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
            strays = [
                t
                for t in tree_leaves((arguments, keywords))
                if isinstance(t, Tensor) and t.dim() and not t.is_meta
            ]
            assert not strays or "copy_" in str(operation), operation
            return operation(*arguments, **(keywords or {}))

    world = gridexplore.load(level).world
    seeds = choose_agent(agent).config.build_seed_batch(
        "meta",
        world.problem(10),
        [world.observations] * 2,
        [agent_stream(0), agent_stream(1)],
    )
    with OnlyOnDevice():
        assert seeds.reader().is_meta
        assert seeds.updater().is_meta
        seeds.learner.after_update(0)
