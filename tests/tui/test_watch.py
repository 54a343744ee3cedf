import contextlib
import math
import re
import threading
from pathlib import Path

import numpy as np
import pytest

import gridexplore
from gridexplore.errors import AgentError
from gridexplore.recording.file import read_replay
from gridexplore.recording.library import saved_replays
from gridexplore.runs.lineup import Lineup
from gridexplore.runs.race import Race
from gridexplore.tui.screens.help import HelpScreen
from gridexplore.tui.screens.home import HomeScreen
from gridexplore.tui.screens.lineup import LineupScreen
from gridexplore.tui.screens.replay import ReplayScreen
from gridexplore.tui.screens.watch import WatchScreen
from gridexplore.tui.widgets.panels import panels_of


@pytest.fixture
def watch(drive):
    """A race, paused at its first frame."""

    @contextlib.asynccontextmanager
    async def watch(level, *agents, episodes=1000, record=None, size=(80, 24)):
        lineup = Lineup(gridexplore.load(level), agents, episodes)
        async with drive(lambda: WatchScreen(lineup, record), size) as app:
            await app.until(lambda: getattr(app.screen, "layer_shown", None))
            await app.press("home")
            await app.until(lambda: app.screen.playback.status.paused and steps(app) == 0)
            yield app

    return watch


def steps(app):
    return app.screen.frame.snapshots[0].steps


def shown(app, layer):
    screen = app.screen
    return next(p for row in panels_of(screen.view, screen.frame.snapshots) for p in row if p.layer == layer)


async def flat_out(app):
    await app.press(*["plus"] * 9)
    await app.until(lambda: app.screen.playback.status.speed == math.inf)


async def test_the_bonus_fades_and_the_recording_is_the_benched_run(watch):
    async with watch("four-rooms", "ucb-vi", episodes=80, record=Path("run.replay")) as app:
        assert np.nanmin(shown(app, "bonus").values) == 1
        await flat_out(app)
        await app.sees("finished")
        await app.until(lambda: app.screen.frame is app.screen.playback.status.frame)
        assert np.nanmax(shown(app, "bonus").values) < 0.01
        assert shown(app, "bonus").scale.high == 1
        assert app.screen.frame.snapshots[0].last.reward == 1
    expected = gridexplore.start("four-rooms", "ucb-vi", 80).trace(10**5)
    assert np.array_equal(read_replay(Path("run.replay")).tapes[0].steps(), expected)


async def test_stepping_jumping_and_rewinding(watch):
    expected = gridexplore.start("key-door", "ucb-vi").trace(10**4)
    async with watch("key-door", "ucb-vi") as app:
        await app.press(*["full_stop"] * 30, "comma")
        await app.until(lambda: steps(app) == 29 and app.screen.playback.status.rewound)
        await app.press("n")
        await app.until(lambda: app.screen.frame[:2] == (1, 1))
        await app.press("r")
        await app.until(
            lambda: steps(app) == expected["reward"].argmax() + 1 and not app.screen.playback.status.seeking
        )
        assert app.screen.frame.snapshots[0].last.reward == 1
        await app.pilot.click("Timeline", offset=(1, 0))
        await app.until(lambda: steps(app) == 0)
        await app.press("space")
        await app.until(lambda: steps(app) > 5)


async def test_the_timeline_spans_the_episodes_whether_live_or_rewound(watch):
    async with watch("two-arms", "ucb1", episodes=770) as app:
        await app.press(*["n"] * 400)
        await app.until(lambda: app.screen.frame.episode >= 399)
        await app.pilot.click("Timeline", offset=(21, 0))
        await app.until(lambda: app.screen.frame.episode == 200)
        assert app.screen.playback.status.position == 200 / 770
        await app.press("right_square_bracket")
        await app.sees("Past plans are not kept")
        assert "plan for step" not in app.text()


@pytest.mark.parametrize("stem", ["lab-7", "2027-01-04"])
async def test_the_next_seed_is_recorded_beside_the_first(watch, write, stem):
    write(f"{stem}-3.replay", "in use")
    async with watch("two-arms", "ucb1", record=Path(f"{stem}.replay")) as app:
        for title in (f"{stem}-2.replay · seed 1", f"{stem}-4.replay · seed 2"):
            await app.press("d")
            await app.sees(f"● {title}")
    assert [read_replay(Path(f"{stem}{end}.replay")).seed for end in ("", "-2", "-4")] == [0, 1, 2]
    assert Path(f"{stem}-3.replay").read_bytes() == b"in use"


@pytest.mark.parametrize("restart", ["next seed", "agents", "reload", "home"])
async def test_a_race_waits_for_the_one_before_without_blocking_the_keys(watch, write, monkeypatch, restart):
    tick, is_stuck, release, threads, overlaps = Race.tick, threading.Event(), threading.Event(), [], []

    def slow_tick(race):
        threads.append(threading.current_thread())
        is_stuck.set()
        release.wait(60)
        tick(race)

    def choices(lineup, original=Lineup.choices):
        if threading.current_thread() is not threading.main_thread():
            overlaps.append(threads[0].is_alive())
        return original(lineup)

    async with watch(write("line.txt", "S.G"), "random") as app:
        first = app.screen
        monkeypatch.setattr(Race, "tick", slow_tick)
        monkeypatch.setattr(Lineup, "choices", choices)
        await app.press("end", "full_stop")
        await app.until(is_stuck.is_set)
        if restart == "next seed":
            await app.press("d")
        elif restart == "agents":
            await app.press("a")
            await app.reaches(LineupScreen)
            await app.press("ctrl+s")
        elif restart == "reload":
            write("line.txt", "S..G")
        else:
            await app.press("escape")
            await app.sees("103 states")
            await app.press("w")
        await app.until(lambda: isinstance(app.screen, WatchScreen) and app.screen is not first)
        await app.press("question_mark")
        await app.reaches(HelpScreen)
        await app.press("escape")
        release.set()
        await app.sees("episode ")
    assert overlaps == [False]


async def test_a_restart_gets_past_an_agent_that_hangs_while_it_is_built(drive, write):
    write(
        "a.py",
        """
import pathlib, time
class A:
    def __init__(self, problem, rng):
        if not pathlib.Path("hung").exists():
            pathlib.Path("hung").touch()
            time.sleep(600)
    def act(self, step, state): return 0
    def learn(self, *transition): pass
""",
    )
    async with drive(lambda: WatchScreen(Lineup(gridexplore.load("two-arms"), ["a.py::A"]))) as app:
        await app.until(Path("hung").exists)
        await app.press("d")
        await app.until(lambda: app.screen.seed == 1 and steps(app))
        assert app.app.failure is None


async def test_objects_and_code_labels_survive_the_form_and_a_restart(drive):
    class Left:
        def __init__(self, problem, rng, arm=0):
            self.arm = arm

        def act(self, step, state):
            return self.arm

        def learn(self, *transition):
            pass

    label, objects = "pkg.mod::Left:arm=1", {"pkg.mod::Left": Left}
    lineup = Lineup(gridexplore.load("two-arms"), [label], objects=objects)
    async with drive(lambda: WatchScreen(lineup)) as app:
        await app.sees("pull ")
        await app.press("a")
        await app.reaches(LineupScreen)
        await app.sees("arm=1")
        await app.press("ctrl+s")
        await app.reaches(WatchScreen)
        await app.press("d")
        await app.until(lambda: app.screen.seed == 1 and steps(app))
        (snapshot,) = app.screen.frame.snapshots
        assert (snapshot.agent, snapshot.last.action) == (label, 1)


async def test_a_paused_race_is_laid_out_again_when_the_window_grows(watch):
    async with watch("four-rooms", "ucb-vi", "ps-vi") as app:
        await app.press("i")
        await app.until(lambda: app.screen.panels.alone)
        await app.pilot.resize_terminal(200, 50)
        await app.until(lambda: not app.screen.panels.alone)


async def test_a_shrunken_maze_keeps_its_walls_and_says_its_scale(watch, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with watch("maze:size=41", "random") as app:
        await app.sees("1:4")
        assert app.text().count("#") > 20


async def test_narrow_panels_cut_no_number_short(watch):
    async with watch("testbed", "ucb1", "thompson", "eps-greedy", "greedy") as app:
        await flat_out(app)
        await app.sees("finished")
        rows = [line for line in app.text().splitlines() if "×" in line]
        assert len(rows) == 10
        assert not any(re.search(r"×[^│]*\d", row) for row in rows)


async def test_layers_share_a_scale_and_can_be_chosen(watch):
    async with watch("key-door", "ucb-vi", "ps-vi", "q-learning", "random", size=(200, 50)) as app:
        await app.press(*["n"] * 12)
        await app.until(lambda: app.screen.frame.episode >= 11)
        seen = []
        for _ in range(6):
            seen.append(app.screen.layer_shown)
            await app.press("tab")
        assert seen == ["bonus", "value", "uncertainty", "error", "regret", "visits"]
        await app.press("v", "p")
        visits, bonuses = panels_of(app.screen.view, app.screen.frame.snapshots)
        assert {panel.scale.high for panel in visits} == {max(np.nanmax(panel.values) for panel in visits)}
        assert [panel.values is None for panel in bonuses] == [False, False, True, True]
        assert set(app.text()) & set("↑→↓←")
        await app.press("k", "k", "right_square_bracket", "right_square_bracket")
        await app.sees("plan for step 2 · holding key")


async def test_a_click_inspects_the_cell_under_it_on_a_map_that_is_not_square(watch, grid):
    async with watch(grid("S....$.", ".#...#G"), "ucb-vi") as app:
        lines = app.text().splitlines()
        y = next(y for y, line in enumerate(lines) if "$" in line)
        await app.pilot.click(offset=(lines[y].index("$"), y))
        await app.sees("row 0, col 5")
        await app.press("down")
        await app.sees("row 1, col 5: no agent")
        await app.press("f", "full_stop")
        await app.sees("row 0, col 0")
        await app.sees("4-way tie")
        assert "the numbers it chose by" in app.text()


async def test_agents_and_options_are_chosen_in_the_app(watch):
    async with watch("two-arms", "ucb1") as app:
        await app.press("a")
        form = await app.reaches(LineupScreen)
        await app.sees("The bonus's scale")
        await app.press(*"cc=1", "enter")
        await app.sees("did you mean 'c'?")
        form.query_one("#options0").value = "c=1"
        form.query_one("#agent2").value = "thompson"
        await app.press("enter")
        assert (await app.reaches(WatchScreen)).lineup.agents == ["ucb1:c=1", "thompson"]
        await app.sees("posterior")
        assert "bound" in app.text()


async def test_a_saved_run_is_listed_and_scrubs_with_keyframes(watch):
    async with watch("open-room", "ucb-vi", "q-learning", episodes=200) as app:
        await flat_out(app)
        await app.sees("finished")
        await app.press("s", "g")
        await app.until(lambda: saved_replays() and list(Path().glob("*.gif")))
        await app.press("escape")
        await app.reaches(HomeScreen)
        await app.press("tab")
        await app.sees("Regret: ucb-vi")
        await app.press("enter")
        await app.reaches(ReplayScreen)
        await app.press("end", "pageup", "1")
        await app.sees("keyframe: ep")
        assert 0.9 < app.screen.playback.status.position < 1
        assert shown(app, "bonus").values is not None


async def test_a_large_map_fits_and_then_zooms_and_scrolls(watch):
    async with watch("rooms:size=90,horizon=999", "q-learning") as app:
        assert "@" not in app.text()[app.text().index("\n") :]
        await app.press(*"z" * 9, "i")
        await app.sees("@")
        await app.press(*["down"] * 40)
        assert "@" not in app.text()


async def test_help_the_palette_and_themes(watch):
    async with watch("river-swim", "psrl") as app:
        await app.sees("spring")
        screen = app.screen
        assert "Next episode" in [command.title for command in app.app.get_system_commands(screen)]
        await app.press("question_mark")
        assert (await app.reaches(HelpScreen)).keys["Pause or resume"] == ["space"]
        await app.press("escape", "ctrl+t")
        await app.until(lambda: not app.app.current_theme.dark)
        await app.press("ctrl+p", "pagedown", "pageup")
        await app.until(lambda: app.screen is not screen)
        await app.pilot.press(*"one step forward")
        await app.sees("Key: .")
        await app.press("enter")
        await app.until(lambda: screen.frame.snapshots[0].steps == 1)


async def test_an_agent_that_hangs_never_blocks_the_keyboard(drive, write):
    write(
        "a.py",
        "import os\nclass A:\n def __init__(s, p, r):\n  while not os.path.exists('go'): pass\n  1 / 0",
    )
    async with drive(lambda: WatchScreen(Lineup(gridexplore.load("lake"), ["a.py::A"]))) as app:
        await app.sees("getting ready")
        await app.press("full_stop", "tab", "up", "z", "k", "question_mark")
        await app.reaches(HelpScreen)
        await app.press("escape")
        write("go", "")
        await app.sees("ZeroDivisionError")
        assert isinstance(app.app.failure, AgentError)


async def test_names_are_shown_as_plain_text(watch, grid):
    async with watch(grid("S.G", name="a[/b [0]\x1b[31m"), "random") as app:
        await app.sees(r"a[/b [0]\x1b[31m")


async def test_meaning_does_not_rest_on_colour(watch, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with watch("four-rooms", "ucb-vi") as app:
        await app.press(*["n"] * 15)
        await app.until(lambda: app.screen.frame.episode >= 14)
        assert set("@#G·░▒▓█") <= set("".join(app.text().splitlines()[2:15]))


@pytest.mark.parametrize("level", ["key-door", "contexts", "river-swim", "linear-mdp"])
@pytest.mark.parametrize("colours", ["full", "none"])
async def test_every_width_is_drawn_within_its_room(watch, level, colours):
    from rich.segment import Segment

    from gridexplore.tui.styles import TextStyles

    async with watch(level, "ucb-vi", "ps-vi", "random") as app:
        await app.press("n", "n", "v", "p", "up")
        await app.until(lambda: app.screen.frame.episode >= 1)
        screen, styles = app.screen, TextStyles.of(True, colours)
        for width in range(1, 201):
            for widget in (screen.title_bar, screen.inspector, screen.plot, screen.timeline):
                widget.paint(styles, width, 1 + width % 23)
            lines = screen.panels.paint(styles, width, 1 + width * 7 % 50)
            assert all(Segment.get_line_length(line) <= width for line in lines)
        for size in ((1, 1), (7, 3), (33, 9), (80, 24)):
            await app.pilot.resize_terminal(*size)
        await app.sees("regret")
