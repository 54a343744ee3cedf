"""The neural agents' options, and which classes each agent is built from.

A method's file is imported only when the agent is built, so that listing agents does not load PyTorch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Annotated, ClassVar, NamedTuple

from msgspec import Meta

from gridexplore.agents.config import Hook, Preset
from gridexplore.agents.deep.config import Count, NeuralConfig, Rate, UpdateEvery
from gridexplore.agents.deep.engine.sizes import DDPG_BUMPS, ICM_FEATURES, RND_OUTPUTS
from gridexplore.agents.user.code import UserCode
from gridexplore.errors import FieldError, suggest
from gridexplore.support.options import NonNegative, Positive, Probability, doc
from gridexplore.world.problem import Problem

if TYPE_CHECKING:
    from gridexplore.agents.deep.engine.context import BuildContext
    from gridexplore.agents.deep.engine.learner import Learner
    from gridexplore.agents.deep.engine.novelty import Novelty

Beta = Annotated[NonNegative, doc("β, the weight of novelty, as a multiple of the largest reward")]
NoveltyRate = Annotated[Rate, doc("Adam's step size for the networks that measure novelty")]
RareEpsilon = Annotated[Probability, doc("The chance of a random action; a linear schedule ends at it")]


class BuiltInNovelty(NamedTuple):
    file: str
    class_of_preset: dict[str, str]
    networks: int  # this and the next two give the memory that it needs, with the Q-network's
    outputs: int
    outputs_per_action: int

    def build(self, context: "BuildContext", preset: str, rate: float) -> "Novelty":
        file = import_module(f"{__package__}.{self.file}")
        novelty: Novelty = getattr(file, self.class_of_preset[preset])(context, rate)
        return novelty


NOVELTIES = {
    "rnd": BuiltInNovelty(
        "rnd_dqn", {"default": "TunedRnd", "textbook": "PrintedRnd"}, 2, RND_OUTPUTS, RND_OUTPUTS
    ),
    "counts": BuiltInNovelty("count_dqn", {"default": "TunedCounts", "textbook": "PrintedCounts"}, 2, 0, 1),
    "icm": BuiltInNovelty(
        "icm_dqn", {"default": "TunedIcm", "textbook": "PrintedIcm"}, 5, 2 * ICM_FEATURES, 1
    ),
}


class Dqn(NeuralConfig, frozen=True, kw_only=True):
    """A Q-network with replay and a target network, which explores by chance."""

    gamma: Annotated[Probability, doc("γ, the discount")] = 0.95
    target_every: Annotated[Count, doc("Updates between copies to the target network")] = 4

    def build_learner(self, context: "BuildContext") -> "Learner":
        from gridexplore.agents.deep.dqn import DqnLearner

        return DqnLearner(context, self.gamma, self.rate, self.target_every)


class NoveltyConfig(Dqn, frozen=True, kw_only=True):
    """The same DQN with a bonus for novelty."""

    epsilon: RareEpsilon = 0.0
    beta: Beta = 5.0
    half_life: Annotated[Positive | None, doc("Episodes in which β halves; by default it stays")] = None
    novelty_rate: NoveltyRate = 1.5e-2
    preset: Preset = "default"

    def measure(self) -> str | UserCode:
        """A name in `NOVELTIES`, or a user's class."""
        raise NotImplementedError

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        measure = self.measure()
        sizes = NOVELTIES[measure if isinstance(measure, str) else "rnd"]  # a guess, for a user's class
        return sizes.networks, sizes.outputs + sizes.outputs_per_action * problem.actions

    def build_learner(self, context: "BuildContext") -> "Learner":
        from gridexplore.agents.deep.engine.user_novelty import UserNovelty
        from gridexplore.agents.deep.novelty_dqn import PrintedNoveltyLearner, TunedNoveltyLearner

        measure = self.measure()
        users = UserNovelty(context, measure, self.novelty_rate) if isinstance(measure, UserCode) else None
        printed = self.preset == "textbook" or (users is not None and users.has_own_reward)
        return (PrintedNoveltyLearner if printed else TunedNoveltyLearner)(
            context,
            lambda: users or NOVELTIES[str(measure)].build(context, self.preset, self.novelty_rate),
            beta=self.beta,
            half_life=self.half_life,
            gamma=self.gamma,
            rate=self.rate,
            target_every=self.target_every,
        )


class RndDqn(NoveltyConfig, frozen=True, kw_only=True):
    """DQN drawn to where a predictor still fails to match a fixed random network."""

    def measure(self) -> str:
        return "rnd"


class CountDqn(NoveltyConfig, frozen=True, kw_only=True):
    """DQN drawn to low pseudo-counts, which come from a learned density."""

    def measure(self) -> str:
        return "counts"


class IcmDqn(NoveltyConfig, frozen=True, kw_only=True):
    """DQN drawn to steps whose outcome it predicts badly, in features learned by inverse dynamics."""

    def measure(self) -> str:
        return "icm"


class NoveltyDqn(NoveltyConfig, frozen=True, kw_only=True):
    """DQN drawn to any measure of novelty, such as a PyTorch module of your own."""

    hook: ClassVar[str] = "novelty"

    novelty: Annotated[Hook, doc("rnd, counts, icm, or a torch.nn.Module of your own as FILE.py::Class")] = (
        "rnd"
    )

    def check(self) -> None:
        if isinstance(name := self.measure(), str) and name not in NOVELTIES:
            advice = f"{suggest(name, NOVELTIES)} (a module of your own is FILE.py::Class)"
            raise FieldError("novelty", f"unknown value {self.novelty!r}; {advice}")

    def measure(self) -> str | UserCode:
        return self.novelty if isinstance(self.novelty, UserCode) else str(self.novelty).lower()


class BootDqn(Dqn, frozen=True, kw_only=True):
    """Several Q-networks with random priors, one of which is followed for each episode."""

    epsilon: RareEpsilon = 0.0
    heads: Annotated[int, Meta(ge=2, le=24), doc("Q-networks, each trained on its own half of the steps")] = 8
    prior: Annotated[NonNegative, doc("The priors' deviation, as a multiple of the largest reward")] = 0.4

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        return self.heads, 4 * problem.actions

    def build_learner(self, context: "BuildContext") -> "Learner":
        from gridexplore.agents.deep.boot_dqn import BootLearner

        return BootLearner(
            context,
            heads=self.heads,
            prior=self.prior,
            gamma=self.gamma,
            rate=self.rate,
            target_every=self.target_every,
        )


class Ddpg(NeuralConfig, frozen=True, kw_only=True):
    """An actor that climbs its critic along a dial, and explores by clipped Gaussian noise."""

    epsilon: RareEpsilon = 0.0
    update_every: UpdateEvery = 1
    actor_rate: Annotated[Rate, doc("Adam's step size for the actor")] = 1e-3
    sigma: Annotated[Positive, doc("σ, the noise's last deviation, on a dial from -1 to 1")] = 0.05
    first_sigma: Annotated[Positive, doc("The noise's first deviation")] = 1.0
    sigma_decay: Annotated[Count | None, doc("Episodes over which the noise shrinks; half of the run")] = None

    def unsupported_reason(self, problem: Problem) -> str | None:
        return super().unsupported_reason(problem) if problem.dial else "its action is a position on a dial"

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        return 2, DDPG_BUMPS + problem.actions

    def build_learner(self, context: "BuildContext") -> "Learner":
        from gridexplore.agents.deep.ddpg import DdpgLearner

        return DdpgLearner(
            context,
            critic_rate=self.rate,
            actor_rate=self.actor_rate,
            first_sigma=self.first_sigma,
            last_sigma=self.sigma,
            sigma_decay=self.sigma_decay or max(1, context.problem.episodes // 2),
        )
