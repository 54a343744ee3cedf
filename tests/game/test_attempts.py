from concurrent.futures import ThreadPoolExecutor

import gridexplore
from gridexplore.game.attempt import Attempt
from gridexplore.game.challenge import Challenge
from gridexplore.game.scores import Score, best_scores, save_score, set_damaged_aside


def arrangements(level, seed=None):
    return {str(Attempt(Challenge(gridexplore.load(level), 5, seed)).level.table()) for _ in range(6)}


def test_each_attempt_has_a_fresh_arrangement_unless_a_seed_is_given():
    for level in ("eight-arms", "maze", "deep-sea", "testbed", "linear-arms"):
        assert len(arrangements(level)) > 1
        assert len(arrangements(level, seed=3)) == 1
    assert len(arrangements("maze:seed=2")) == len(arrangements("four-rooms")) == 1


def test_a_hint_rests_on_the_players_own_experience(arms):
    attempt = Attempt(Challenge(arms(0, 1, 0), 20, seed=0))
    for arm in (0, 1, 0, 1):
        attempt.take(arm)
    assert attempt.hint("ucb1", attempt.steps).action == 2
    assert attempt.hint("greedy", attempt.steps).action == 1
    assert attempt.run.progress.steps == 4


def test_rivals_have_the_players_seed_and_budget():
    attempt = Attempt(Challenge(gridexplore.load("lake"), 7, seed=5))
    assert attempt.rival("ucb-vi").regret == gridexplore.run("lake", "ucb-vi", 7, 5).progress.regret


def test_scores_saved_at_once_are_all_kept():
    scores = [Score(lesson=f"lesson{n % 20}", stars=1, regret=n, seed=0, replay="") for n in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save_score, scores))
    assert sorted(score.regret for score in best_scores().values()) == list(range(20))


def test_a_damaged_score_is_set_aside_and_a_newer_one_left_alone(write, tmp_path):
    save_score(Score(lesson="a", stars=3, regret=1, seed=0, replay=""))
    write("data/scores/bad.json", '{"version": 1, "less')
    write("data/scores/new.json", '{"version": 99}')
    best, (set_aside,) = best_scores(), set_damaged_aside()
    assert list(best) == ["a"]
    assert set_aside.read_text() == '{"version": 1, "less'
    assert (tmp_path / "data/scores/new.json").exists()
