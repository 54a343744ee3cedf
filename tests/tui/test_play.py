from pathlib import Path

import pytest

import gridexplore
from gridexplore.game.challenge import Challenge
from gridexplore.game.lessons import lessons
from gridexplore.game.scores import best_scores
from gridexplore.recording.file import read_replay
from gridexplore.recording.library import saved_replays
from gridexplore.runs.run import Run
from gridexplore.tui.screens.end import EndScreen
from gridexplore.tui.screens.home import HomeScreen
from gridexplore.tui.screens.play import PlayScreen
from gridexplore.tui.screens.replay import ReplayScreen
from gridexplore.tui.screens.watch import WatchScreen


def playing(level, episodes, record=None):
    return lambda: PlayScreen(Challenge(gridexplore.load(level), episodes, seed=0), record)


async def started(app):
    return await app.until(lambda: isinstance(app.screen, PlayScreen) and app.screen.attempt)


async def test_key_door_is_won_with_any_keys_and_the_replay_plays(drive):
    async with drive(playing("key-door", 1, Path("won.replay"))) as app:
        await started(app)
        assert " G" not in app.text()
        await app.press("left", "a", "down", "s", "j", "j", "up", "w", "k", "right", "d", "l", *"jlllljj")
        end = await app.reaches(EndScreen)
        await app.until(lambda: len(end.standings) == 5)
        assert end.standings[0] == ("you", 0, 1, None)
        assert " G" in app.text()
        await app.press("v")
        await app.reaches(ReplayScreen)
        await app.press("end")
        await app.sees("got 1")
        await app.press("escape")
        await app.reaches(EndScreen)
        await app.press("b")
        assert (await app.reaches(WatchScreen)).lineup.seed == 0
    assert read_replay(Path("won.replay")).tapes[0].steps()["reward"].sum() == 1


async def test_a_hundred_keys_typed_ahead_are_exactly_a_hundred_moves_and_quitting_keeps_them(drive):
    async with drive(playing("four-rooms", 5, Path("cut.replay"))) as app:
        await app.reaches(PlayScreen)
        await app.press(*["right", "down"] * 50)
        attempt = await started(app)
        await app.sees("episode 3 of 5 · 50 steps left")
        assert len(attempt.steps) == 100
        await app.press("q")
    assert read_replay(Path("cut.replay")).tapes[0].held == 100


async def test_each_attempt_is_recorded_in_a_file_of_its_own(drive, arms):
    async with drive(playing(arms(0, 1), 2, Path("bob.replay"))) as app:
        for keys in ("11", "22", "1", "21"):
            await app.until(lambda: getattr(app.screen, "challenge", None) and app.screen.attempt)
            screen = app.screen
            await app.press(*keys)
            if len(keys) == 2:
                screen = await app.reaches(EndScreen)
            await app.press("r")
            await app.until(lambda screen=screen: app.screen is not screen)
    paths = [Path(f"bob{end}.replay") for end in ("", "-2", "-3", "-4")]
    actions = [read_replay(path).tapes[0].steps()["action"].tolist() for path in paths]
    assert actions == [[0, 0], [1, 1], [0], [1, 0]]


@pytest.mark.parametrize("how", ["q", "ctrl+c", "escape", "r", "reload"])
async def test_a_game_that_is_left_early_is_kept(drive, write, how):
    async with drive(playing(write("line.txt", "S....G"), 5)) as app:
        await started(app)
        await app.press("right", "right", "left")
        await app.until(lambda: len(app.screen.attempt.steps) == 3)
        write("line.txt", "S.G") if how == "reload" else await app.press(how)
        if how in ("escape", "r", "reload"):
            await app.sees("unfinished game")
        else:
            await app.until(lambda: app.app.exit_notes)
    (kept,) = saved_replays()
    assert read_replay(kept).tapes[0].steps()["action"].tolist() == [1, 1, 3]


async def test_an_unfinished_lesson_earns_no_stars_and_is_saved_while_it_is_played(drive):
    async with drive(lambda: PlayScreen(Challenge.of_lesson(lessons()[0], seed=1))) as app:
        await started(app)
        await app.press("1", "2")
        await app.until(lambda: saved_replays() and read_replay(saved_replays()[0]).tapes[0].held == 2)
    assert not best_scores()


async def test_a_data_folder_that_cannot_be_written_spoils_neither_the_game_nor_its_recording(
    drive, write, arms
):
    write("data", "a file, not a folder")
    async with drive(playing(arms(0, 1), 2, Path("bob.replay"))) as app:
        await started(app)
        await app.press("1", "2")
        await app.reaches(EndScreen)
        await app.sees("could not be saved")
    assert read_replay(Path("bob.replay")).tapes[0].held == 2


async def test_means_and_regret_are_hidden_until_the_end_and_a_hint_is_given(drive, arms):
    async with drive(playing(arms(0, 1), 4)) as app:
        await started(app)
        await app.press("1", "1", "7", "space")
        await app.sees("ucb1 would take arm 2")
        assert "▲" not in app.text()
        assert "regret" not in app.text().lower()
        await app.press("2", "2")
        await app.sees("Your regret: 2.00")
        await app.sees("▲")


async def test_an_episode_can_be_repeated_and_the_game_says_what_happened(drive, grid):
    async with drive(playing(grid("KSDG"), 3)) as app:
        attempt = await started(app)
        await app.press("right")
        await app.sees("The door is locked")
        await app.press("left", "right", "right", "right", "full_stop")
        await app.sees("By episode: 1, 1")
        assert len(attempt.steps) == 10


async def test_many_arms_are_chosen_with_the_cursor(drive):
    async with drive(playing("linear-arms", 9)) as app:
        attempt = await started(app)
        await app.press(*["down"] * 24, "enter")
        await app.sees("arm 25 paid")
        assert attempt.steps[0].action == 24


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
async def test_every_lesson_is_played_to_three_stars(drive, lesson, best_action):
    async with drive(lambda: PlayScreen(Challenge.of_lesson(lesson, seed=1))) as app:
        attempt = await started(app)
        scout, keys = Run(attempt.level, None, lesson.episodes, attempt.seed), []
        names = attempt.level.world.action_names
        while not scout.finished:
            scout.take(action := best_action(scout))
            keys.append(names[action] if "up" in names else str(action + 1))
        assert " ".join(lesson.brief.split()[-1:]) in app.text()
        await app.press(*keys)
        assert (await app.reaches(EndScreen)).stars == 3
        await app.sees(lesson.moral.split()[-1])
    assert best_scores()[lesson.id].replay == saved_replays()[0].name


async def test_the_campaign_goes_on_from_the_home_screen_and_keeps_stars(drive):
    async with drive(HomeScreen) as app:
        await app.sees("103 states")
        await app.press("c")
        await app.sees("40 pulls")
        await app.press("enter")
        await started(app)
        await app.press(*"123" * 13, "1")
        await app.reaches(EndScreen)
        await app.press("n")
        assert (await app.reaches(PlayScreen)).challenge.lesson == lessons()[1]
        await app.press("escape")
        await app.sees("★··  1")


async def test_a_level_being_edited_reloads_with_its_value_or_its_error(drive, write):
    write("data/levels/kept.txt", "S.G")
    write("draft.toml", 'kind = "grid"\nmap = "S$G"')
    async with drive(lambda: HomeScreen("draft.toml")) as app:
        await app.sees("V* 1.1")
        assert "kept (yours)" in app.text()
        write("draft.toml", 'kind = "grid"\nslipp = 1\nmap = "S$G"')
        await app.sees("line 2: slipp")
        write("draft.toml", 'kind = "grid"\nname = "a[/b [0]"\nmap = "S$$G"')
        await app.sees("V* 1.2")
        assert "a[/b [0]" in app.text()
        await app.press("enter")
        first = await started(app)
        write("draft.toml", 'kind = "grid"\nmap = "SG"')
        await app.until(lambda: getattr(app.screen, "attempt", None) not in (None, first))
        assert app.screen.attempt.level.world.states == 1
