"""After a game: the fog lifts, and the player is ranked against the agents."""

from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from gridexplore.campaign.attempt import PLAYER, Attempt, Standing
from gridexplore.campaign.challenge import Challenge
from gridexplore.campaign.lessons import lesson_after
from gridexplore.campaign.scores import Score, save_score
from gridexplore.errors import InputError
from gridexplore.replays.file import ReplaySaver
from gridexplore.replays.shelf import new_replay_path
from gridexplore.tables import short_number
from gridexplore.tui.ink import shorten
from gridexplore.tui.screens.base import AppScreen, footer, plain
from gridexplore.tui.screens.replay import ReplayScreen
from gridexplore.tui.screens.watch import WatchScreen
from gridexplore.tui.shelves import stars
from gridexplore.tui.widgets.bars import TitleBar
from gridexplore.tui.widgets.panels import View
from gridexplore.tui.widgets.stage import Stage


class EndScreen(AppScreen):
    HELP = """
    The colour shows where you lost reward against a player who knew everything: the brighter, the more. On a
    map it falls on the cell where the choice was made, such as the step after which the goal was out of reach.

    The agents played the same level, with the same seed and budget. They cannot see ahead as you do, and know
    nothing of walls or directions. Your replay is kept, and is listed on the home screen.
    """
    # None of these is a key that plays, so that one press too many does nothing.
    BINDINGS = [
        Binding("n", "next", "next lesson", tooltip="Play the next lesson"),
        Binding("r", "retry", "retry", tooltip="Play again"),
        Binding("v", "replay", "view replay", tooltip="Watch your replay"),
        Binding("b", "race", "bots race", tooltip="Watch the agents race on this level"),
        Binding("tab", "context", show=False, priority=True, tooltip="Show the next context"),
        Binding("escape", "back", "back", tooltip="Go back"),
    ]
    AUTO_FOCUS = ""

    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self.attempt, self.lesson = attempt, attempt.challenge.lesson
        self.standings = [attempt.standing]
        self.stars = self.lesson.stars_for(attempt.standing.regret) if self.lesson else None
        self._waiting = [*attempt.advisers, "random"]
        self._view = View(attempt.level, ["regret"], shows_agent=False)

    def compose(self) -> ComposeResult:
        yield TitleBar()
        with Horizontal(id="main"):
            yield Stage()
            with VerticalScroll(id="side"):
                yield Static(self._verdict(), id="verdict")
                yield Static(id="ranking")
        yield Static(plain(self.lesson.moral if self.lesson else ""), id="moral")
        yield footer()

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(
            self.attempt.challenge.title, f"seed {self.attempt.seed}", "The fog lifts"
        )
        self.query_one(Stage).show(self._view, [self.attempt.moment()])
        self._keep()
        self._rank()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "context":
            return self._view.is_arms and self.attempt.level.world.states > 1
        return action != "next" or bool(self.lesson and lesson_after(self.lesson))

    def _verdict(self) -> Content:
        regret = self.attempt.standing.regret
        lines = [plain(f"Your regret: {short_number(regret)}", "bold")]
        if self.lesson and self.stars:
            lines = [Content.assemble((" ".join(stars(self.stars)), "bold $accent"), "   ", lines[0])]
            if self.stars < 3:
                lines.append(
                    plain(
                        f"The next star is at {self.lesson.stars[self.stars - 1]:g} or less.", "$text-muted"
                    )
                )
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
        lines = [plain(f"  {'':<22}{'regret':>7}{'reward':>8}", "$text-muted")]
        for place, (name, regret, reward) in enumerate(self.standings, 1):
            text = f"{place} {shorten(name, 22):<22}{short_number(regret):>7}{short_number(reward):>8}"
            lines.append(plain(text, "bold reverse" if name == PLAYER else ""))
        lines += [plain(f"  {shorten(name, 22):<22}{'…':>7}", "$text-muted") for name in self._waiting]
        self.query_one("#ranking", Static).update(Content("\n").join(lines))
        if self._waiting:
            self.app.in_background(partial(self.attempt.rival, self._waiting.pop(0)), self._rank, self)

    def action_context(self) -> None:
        moment = self.attempt.moment()
        self._view.inventory = (self._view.context(moment) + 1) % self.attempt.level.world.states
        self.query_one(Stage).show(self._view, [moment])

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
