"""The neural agents and their options. Each loads its networks' module, and so torch, only when it is built."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from gridexplore.agents.config import Preset
from gridexplore.agents.deep.config import Count, NeuralConfig, Rate, UpdateEvery
from gridexplore.support.options import NonNegative, Positive, Probability, doc
from gridexplore.world.problem import Problem

if TYPE_CHECKING:
    from gridexplore.agents.deep.learner import Learner, Setting
    from gridexplore.agents.deep.novelty import Novelty

RND_OUTPUTS = 8  # for the state, and as many for each action
ICM_FEATURES = 8
BUMPS = 12  # along the dial, in DDPG's critic

Beta = Annotated[NonNegative, doc("β, the weight of novelty, as a multiple of the largest reward")]
NoveltyRate = Annotated[Rate, doc("Adam's step size for the networks that measure novelty")]
EpsilonBeside = Annotated[Probability, doc("The chance of a random action; a linear schedule ends at it")]


class Dqn(NeuralConfig, frozen=True, kw_only=True):
    """A Q-network with replay and a target network, which explores by chance."""

    gamma: Annotated[Probability, doc("γ, the discount")] = 0.95
    target_every: Annotated[Count, doc("Updates between copies to the target network")] = 4

    def build_learner(self, setting: "Setting") -> "Learner":
        from gridexplore.agents.deep.dqn import DqnLearner

        return DqnLearner(self, setting)


class CuriousDqn(Dqn, frozen=True, kw_only=True):
    """The same DQN with a bonus for novelty."""

    epsilon: EpsilonBeside = 0.0
    beta: Beta = 5.0
    half_life: Annotated[Positive | None, doc("Episodes in which β halves; by default it stays")] = None
    novelty_rate: NoveltyRate = 1.5e-2
    preset: Preset = "default"

    def build_novelty(self, setting: "Setting") -> "Novelty":
        raise NotImplementedError

    def build_learner(self, setting: "Setting") -> "Learner":
        from gridexplore.agents.deep.curious_dqn import CuriousLearner

        return CuriousLearner(self, setting)


class RndDqn(CuriousDqn, frozen=True, kw_only=True):
    """DQN drawn to whatever a predictor cannot yet tell of a fixed random network."""

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        return 2, RND_OUTPUTS * (1 + problem.actions)

    def build_novelty(self, setting: "Setting") -> "Novelty":
        from gridexplore.agents.deep.rnd import Rnd

        return Rnd(self, setting)


class CountDqn(CuriousDqn, frozen=True, kw_only=True):
    """DQN drawn to low pseudo-counts, which come from a learned density."""

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        return 2, problem.actions

    def build_novelty(self, setting: "Setting") -> "Novelty":
        from gridexplore.agents.deep.pseudo_count import PseudoCounts

        return PseudoCounts(self, setting)


class IcmDqn(CuriousDqn, frozen=True, kw_only=True):
    """DQN drawn to steps whose outcome it predicts badly, in features learned by inverse dynamics."""

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        return 5, 2 * ICM_FEATURES + problem.actions

    def build_novelty(self, setting: "Setting") -> "Novelty":
        from gridexplore.agents.deep.icm import Icm

        return Icm(self, setting)


class BootDqn(Dqn, frozen=True, kw_only=True):
    """Several Q-networks with random priors, one of which is followed for each episode."""

    epsilon: EpsilonBeside = 0.0
    heads: Annotated[int, Meta(ge=2, le=24), doc("Q-networks, each trained on its own half of the steps")] = 8
    prior: Annotated[NonNegative, doc("The priors' deviation, as a multiple of the largest reward")] = 0.4

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        return self.heads, 4 * problem.actions

    def build_learner(self, setting: "Setting") -> "Learner":
        from gridexplore.agents.deep.boot_dqn import BootLearner

        return BootLearner(self, setting)


class Ddpg(NeuralConfig, frozen=True, kw_only=True):
    """An actor that climbs its critic along a dial, and explores by clipped Gaussian noise."""

    epsilon: EpsilonBeside = 0.0
    update_every: UpdateEvery = 1
    actor_rate: Annotated[Rate, doc("Adam's step size for the actor")] = 1e-3
    sigma: Annotated[Positive, doc("σ, the noise's last deviation, on a dial from -1 to 1")] = 0.05
    first_sigma: Annotated[Positive, doc("The noise's first deviation")] = 1.0
    sigma_decay: Annotated[Count | None, doc("Episodes over which the noise shrinks; half of the run")] = None

    def unsupported_reason(self, problem: Problem) -> str | None:
        return super().unsupported_reason(problem) if problem.dial else "its action is a position on a dial"

    def network_sizes(self, problem: Problem) -> tuple[int, int]:
        return 2, BUMPS + problem.actions

    def build_learner(self, setting: "Setting") -> "Learner":
        from gridexplore.agents.deep.ddpg import DdpgLearner

        return DdpgLearner(self, setting)
