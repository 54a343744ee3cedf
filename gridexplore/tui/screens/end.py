"""After a game: the fog lifts, and the player is ranked against the agents."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from gridexplore.errors import InputError
from gridexplore.game.attempt import PLAYER, Attempt, Standing
from gridexplore.game.challenge import Challenge
from gridexplore.game.lessons import lesson_after
from gridexplore.game.scores import Score, save_score
from gridexplore.recording.file import ReplaySaver
from gridexplore.recording.library import new_replay_path
from gridexplore.support.tables import short_number
from gridexplore.tui.styles import shorten
from gridexplore.tui.screens.base import AppScreen, footer, plain
from gridexplore.tui.screens.replay import ReplayScreen
from gridexplore.tui.screens.watch import WatchScreen
from gridexplore.tui.library import star_total, stars
from gridexplore.tui.widgets.bars import TitleBar
from gridexplore.tui.widgets.panels import View
from gridexplore.tui.widgets.panel_grid import PanelGrid

_CONTEXTS_AT_ONCE = 3


class EndScreen(AppScreen):
    HELP = """
    The colour shows your regret: the brighter, the more. On a map it falls on the cell where the choice was
    made, such as the step after which the goal was out of reach.

    The agents played the same level, with the same seed and budget. They cannot see ahead as you do, and know
    nothing of walls or directions. Your replay is kept, and is listed on the home screen.
    """
    # None of these is a key that plays, so that one press too many does nothing.
    BINDINGS = [
        Binding("n", "next", "next lesson", tooltip="Play the next lesson"),
        Binding("r", "retry", "retry", tooltip="Play again"),
        Binding("v", "replay", "view replay", tooltip="Watch your replay"),
        Binding("b", "race", "bots race", tooltip="Watch the agents race on this level"),
        Binding("tab", "context", show=False, priority=True, tooltip="Show more contexts"),
        Binding("escape", "back", "back", tooltip="Go back"),
    ]
    AUTO_FOCUS = ""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self.attempt, self.lesson = attempt, attempt.challenge.lesson
        self.standings = [attempt.standing]
        self.stars = self.lesson.stars_for(attempt.standing.regret) if self.lesson else None
        self._waiting = list(attempt.rivals)
        self._view = View(attempt.level, ["regret"], shows_agent=False)
        self._first_context = 0

    def compose(self) -> ComposeResult:
        yield TitleBar()
        with Horizontal(id="main"):
            yield PanelGrid()
            with VerticalScroll(id="side"):
                yield Static(id="verdict")
                yield Static(id="ranking")
        yield Static(plain(self.lesson.moral if self.lesson else ""), id="moral")
        yield footer()

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(
            self.attempt.challenge.title, f"seed {self.attempt.seed}", "The fog lifts"
        )
        self._draw()
        self._keep()
        self.query_one("#verdict", Static).update(self._verdict())
        self._rank()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "context":
            return self._view.is_arms and self.attempt.level.world.states > _CONTEXTS_AT_ONCE
        return action != "next" or bool(self.lesson and lesson_after(self.lesson))

    def _verdict(self) -> Content:
        regret = self.attempt.standing.regret
        lines = [plain(f"Your regret: {short_number(regret)}", "bold")]
        if self.lesson and self.stars:
            lines = [Content.assemble((" ".join(stars(self.stars)), "bold $accent"), "   ", lines[0])]
        said = "Regret is the reward that you gave up against a player who knew everything."
        if self.lesson and self.stars and self.stars < 3:
            said += f" The next star is at {self.lesson.stars[self.stars - 1]:g} or less."
        lines.append(plain(said, "$text-muted"))
        if self.lesson and not lesson_after(self.lesson):
            lines.append(plain(f"That was the last lesson. You have {star_total()}.", "bold"))
        return Content("\n").join(lines)

    def _keep(self) -> None:
        attempt = self.attempt
        try:
            path = ReplaySaver(new_replay_path(attempt.challenge.title, PLAYER), attempt.replay).path
            if self.lesson and self.stars:
                regret = attempt.standing.regret
                save_score(
                    Score(
                        lesson=self.lesson.id,
                        stars=self.stars,
                        regret=regret,
                        seed=attempt.seed,
                        replay=path.name,
                    )
                )
        except InputError as error:
            self.app.tell(f"This game could not be kept: {error}", is_error=True)

    def _rank(self, arrived: Standing | InputError | None = None) -> None:
        """The agents come in one at a time, since each may have to be compiled."""
        if isinstance(arrived, Standing):
            self.standings = sorted([*self.standings, arrived], key=lambda standing: standing.regret)
        lines = [
            plain(f"{'':<16}{'regret':>7}{'reward':>7}{'long run' if self.lesson else '':>9}", "$text-muted")
        ]
        for label, regret, reward, long_run in self.standings:
            place = 1 + sum(other.regret < regret - 1e-9 for other in self.standings)
            name, _, options = label.partition(":")
            later = "" if long_run is None else short_number(long_run)
            text = (
                f"{place} {shorten(name, 14):<14}{short_number(regret):>7}{short_number(reward):>7}{later:>9}"
            )
            lines += [
                plain(text, "bold reverse" if label == PLAYER else ""),
                *[plain(f"  {options}", "$text-muted")] * bool(options),
            ]
        lines += [plain(f"  {label.partition(':')[0]} …", "$text-muted") for label in self._waiting]
        if self.lesson:
            length = f"{self.lesson.race_episodes:,} {self._view.board.unit}s"
            note = f"\nAgents need longer than you. Long run is their mean regret over {length}: press b to watch."
            if unranked := [label for label in self.lesson.race if label not in self.attempt.rivals]:
                note += f" {', '.join(unranked)} is too slow to rank, but races."
            lines.append(plain(note, "$text-muted"))
        self.query_one("#ranking", Static).update(Content("\n").join(lines))
        if self._waiting:
            self.app.in_background(partial(self.attempt.rival, self._waiting.pop(0)), self._rank, self)

    def _draw(self) -> None:
        """A bandit gets a panel for each of a few contexts."""
        snapshot, states = self.attempt.snapshot(), self.attempt.level.world.states
        contexts = range(self._first_context, min(self._first_context + _CONTEXTS_AT_ONCE, states))
        snapshots = [snapshot._replace(agent="", state=context) for context in contexts]
        self.query_one(PanelGrid).show(self._view, snapshots if self._view.is_arms and states > 1 else [snapshot])

    def action_context(self) -> None:
        later = self._first_context + _CONTEXTS_AT_ONCE
        self._first_context = later if later < self.attempt.level.world.states else 0
        self._draw()

    def action_next(self) -> None:
        if self.lesson and (following := lesson_after(self.lesson)):
            self._play(Challenge.of_lesson(following))

    def action_retry(self) -> None:
        self._play(self.attempt.challenge)

    def _play(self, challenge: Challenge) -> None:
        from gridexplore.tui.screens.play import PlayScreen  # which leads here in turn

        self.app.switch_screen(PlayScreen(challenge))

    def action_replay(self) -> None:
        self.app.push_screen(ReplayScreen(self.attempt.replay))

    def action_race(self) -> None:
        self.app.push_screen(WatchScreen(self.attempt.race))
