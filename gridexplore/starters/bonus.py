"""A starter bonus for the planners and the bandit `ucb`. gridexplore compiles it, and runs it as trusted code.

gridexplore watch four-rooms -a ucb-vi:bonus=THIS_FILE::my_bonus
gridexplore bench --headless -l four-rooms -a ucb-vi:bonus=THIS_FILE::my_bonus,c=0.5 -a ucb-vi
"""

from gridexplore import Stats


def my_bonus(s: Stats) -> float:
    """The planner acts on min(s.v_max, s.mean + c * bonus). An untried action is simply worth s.v_max.

    s.n                   tries of this state and action
    s.mean, s.variance    of the reward plus the next state's value, over those tries
    s.v_max               the highest return that is still possible
    s.step, s.episode     counted from 0
    s.states, s.actions, s.horizon, s.episodes, s.reward_width
    """
    room = s.v_max - s.mean  # how much better the action could be
    return 0.5 * room / (s.n + 1)
