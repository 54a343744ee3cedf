"""Random network distillation (Burda et al. 2019): b(s, a) = mean (f(s, a) - f₀(s, a))².

f₀ is random and fixed, and the predictor f is fitted to it on replayed steps. Each action has outputs of its own.
"""

from torch import Tensor

from gridexplore.agents.deep.adam import Adam
from gridexplore.agents.deep.learner import Lesson, Setting, of_action
from gridexplore.agents.deep.networks import Fixed, Mlp, own_units
from gridexplore.agents.deep.novelty import Novelty
from gridexplore.agents.deep.options import RND_OUTPUTS, RndDqn

FIRST, LAST, EPS, BIAS, OWN, OUT = 1.0, 1.0, 1e-8, True, False, 1.0


class Rnd(Novelty):
    def __init__(self, recipe: RndDqn, setting: Setting) -> None:
        self._by_action = recipe.preset != "textbook"
        heads = setting.problem.actions if self._by_action else 1
        sizes = recipe.layer_sizes(setting.retina.size, RND_OUTPUTS * heads)
        masks = (
            [None] * recipe.depth + [own_units(recipe.width, heads, RND_OUTPUTS, setting.stack.device)]
            if OWN
            else ()
        )
        self._fixed = Fixed(Mlp(setting.stack, sizes, first_sd=1.0, last_sd=recipe.width**-0.5))
        self._predictor = Mlp(
            setting.stack, sizes, first_sd=FIRST, last_sd=LAST * recipe.width**-0.5, biased=BIAS, masks=masks
        )
        p = self._predictor.parameters
        self.optimisers = [Adam(p[:1], recipe.novelty_rate, EPS), Adam(p[1:], recipe.novelty_rate * OUT, EPS)]

    def read(self, seen: Tensor, steps: Tensor) -> list[Tensor]:
        return [self._errors(seen)]

    def loss(self, lesson: Lesson) -> Tensor:
        if self._by_action:
            return of_action(self._errors(lesson.seen), lesson.action)
        return self._errors(lesson.next_seen).squeeze(2)

    def _errors(self, seen: Tensor) -> Tensor:
        return (self._predictor(seen) - self._fixed(seen)).square().unflatten(2, (-1, RND_OUTPUTS)).mean(3)
