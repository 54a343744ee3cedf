"""Play, pause, step and rewind, for a live race or a replay. All the work is done on a thread of its own."""

import gc
import math
import queue
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

from gridexplore.errors import InputError
from gridexplore.levels.level import Level
from gridexplore.recording.file import Replay, ReplaySaver
from gridexplore.recording.frame import Frame
from gridexplore.recording.playhead import Playhead
from gridexplore.runs.race import Race

SPEEDS = (2, 5, 15, 50, 200, 1_000, 5_000, 30_000, math.inf)  # steps a second
_LEAP_SPEED = 1_000  # from here on, a live race moves by whole episodes
_SLICE_SECONDS = 0.02


class Source(NamedTuple):
    level: Level
    episodes: int
    race: Race | None = None
    replay: Replay | None = None
    saver: ReplaySaver | None = None
    device: str = ""


class Playback:
    """The screen reads `frame`, `error` and `messages`, and sends whatever else it wants done."""

    def __init__(self, open_source: Callable[[], Source], speed: float) -> None:
        self.speed = speed
        self.paused = False
        self.plan_step: int | None = None
        self.source: Source | None = None
        self.frame: Frame | None = None
        self.error: Exception | None = None
        self.messages: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._playhead: Playhead | None = None  # for a race, only while it is rewound
        self.seeking = False  # running ahead to a first reward
        self._sought_from: Frame | None = None
        self._owed = 0.0  # steps
        self._stride = 1  # episodes in one leap
        self._ticks_per_episode = 1.0
        self._commands: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(open_source,), daemon=True)
        self._thread.start()

    @property
    def rewound(self) -> bool:
        return self._playhead is not None and self._playhead.tick < self._playhead.ticks

    @property
    def at_end(self) -> bool:
        return self.source is not None and not self.rewound and (self._race is None or self._race.finished)

    @property
    def position(self) -> float:
        """From 0 to 1: through a race's episodes, or a replay's steps."""
        if (race := self._race) and (frame := self.frame):
            return (frame.episode if self.rewound else race.episode) / race.episodes
        return playhead.tick / max(playhead.ticks, 1) if (playhead := self._playhead) else 0.0

    @property
    def _race(self) -> Race | None:
        return self.source.race if self.source else None

    def send(self, command: Callable[[], object]) -> None:
        self._commands.put(command)

    def close(self) -> None:
        """Stop, and save the recording even if an agent will not let go of the thread."""
        self._closing.set()
        self.send(lambda: None)
        self._thread.join(0.3)
        if self.source and self.source.saver:
            self.source.saver.save()

    # These run on the playback's thread: pass them to `send`.

    def step(self, ticks: int) -> None:
        self._halt()
        if ticks < 0 or self.rewound or self._race is None:
            self._seek(self.playhead().tick + ticks)
        else:
            self._live(self._race.tick)

    def skip_episodes(self, episodes: int) -> None:
        self._halt()
        assert self.frame
        race, target = self._race, self.frame.episode + episodes * bool(self.frame.step)
        if episodes < 0 or self.rewound or race is None:
            self._seek(self.playhead().episode_tick(target - self.frame.episode))
        if race and episodes > 0 and (self.frame.episode < target or not self.frame.step):
            self._live(lambda: race.leap(target - race.episode, self._closing.is_set))

    def scrub(self, share: float) -> None:
        """Move by a share of the steps that are held."""
        self._halt()
        playhead = self.playhead()
        self._seek(playhead.tick + int(math.copysign(math.ceil(abs(share) * playhead.ticks), share)))

    def go_to(self, position: float) -> None:
        """Or as near to that `position` as the steps that are held allow."""
        self._halt()
        playhead, race = self.playhead(), self._race
        if race and position:
            self._seek(playhead.tick_of(round(position * race.episodes), 0))
        else:
            self._seek(round(position * playhead.ticks))

    def find_first_reward(self) -> None:
        """Go to the next moment at which an agent gets its first reward, running ahead if need be."""
        assert self.source
        self._halt()
        above, race = self.source.level.world.ordinary_reward, self._race
        if tick := self.playhead().reward_tick(above):
            self._seek(tick)
        elif race and not race.finished and not all(race.first_rewards):
            self.seeking, self._sought_from = True, self.frame
        elif tick := self.playhead().reward_tick(above, after=0):
            self._seek(tick)
        elif race and (episodes := [step.episode for step in race.first_rewards if step]):
            self.messages.put(
                f"The first reward came in episode {min(episodes) + 1:,}, too far back to rewind to."
            )
        else:
            self.messages.put("No agent has found a reward.")

    def redraw(self) -> None:
        if self._race and not self.rewound:
            self.frame = self._race.frame(self.plan_step)

    def playhead(self) -> Playhead:
        assert self.source
        if self._playhead is None:
            race, replay = self.source.race, self.source.replay
            self._playhead = (
                race.playhead() if race else Playhead(self.source.level.world, replay.tapes if replay else [])
            )
        return self._playhead

    def _work(self, open_source: Callable[[], Source]) -> None:
        try:
            self.source = open_source()
            _exempt_from_collection()
            self._ticks_per_episode = self.source.level.world.horizon
            self.redraw() if self._race else self._seek(0)
        except Exception as error:
            self.error = error
            return
        self._moved_at = time.monotonic()
        while not self._closing.is_set():
            try:
                self._next_job()()
                if self.source.saver:
                    self.source.saver.save_if_due()
            except InputError as error:
                self.messages.put(str(error))  # such as a full disk, which need not stop the show
            except Exception as error:
                self.error = error

    def _next_job(self) -> Callable[[], object]:
        """A command if there is one, and otherwise moving on."""
        moving = not self.error and not self.at_end and (self.seeking or not self.paused)
        flat_out = moving and (self.seeking or (self.speed == math.inf and self._race and not self.rewound))
        try:
            return self._commands.get(block=not flat_out, timeout=0.01 if moving else 0.1)
        except queue.Empty:
            return self._move if moving else lambda: None

    def _move(self) -> None:
        race, now = self._race, time.monotonic()
        seconds, self._moved_at = min(now - self._moved_at, 0.1), now
        if race and self.seeking:
            self._run_to_reward(race)
        elif self.paused:
            return
        elif race is None or self.rewound:
            self._owed += seconds * min(self.speed, max(self.playhead().ticks / 3, SPEEDS[-2]))
            if ticks := int(self._owed):
                self._owed -= ticks
                self._seek(self.playhead().tick + ticks)
        elif self.speed == math.inf:
            self._leap(race, self._stride)
        else:
            self._keep_pace(race, seconds)

    def _keep_pace(self, race: Race, seconds: float) -> None:
        self._owed += seconds * self.speed
        if self.speed >= _LEAP_SPEED:
            if episodes := int(self._owed / self._ticks_per_episode):
                self._owed %= self._ticks_per_episode
                self._leap(race, min(episodes, self._stride))
        elif ticks := int(self._owed):
            self._owed -= ticks
            self._live(lambda: self._tick(race, ticks))

    def _tick(self, race: Race, ticks: int) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        for _ in range(ticks):
            race.tick()
            if time.monotonic() > deadline:
                return

    def _leap(self, race: Race, episodes: int) -> None:
        """The stride follows the time that a leap takes, so that frames keep coming."""
        began, episode, steps = time.monotonic(), race.episode, race.most_steps
        self._live(lambda: race.leap(episodes, self._closing.is_set))
        affordable = episodes * _SLICE_SECONDS / max(time.monotonic() - began, 1e-4)
        self._stride = max(int(min(affordable, 4 * self._stride)), 1)
        if race.episode > episode:
            self._ticks_per_episode = max((race.most_steps - steps) / (race.episode - episode), 1.0)

    def _run_to_reward(self, race: Race) -> None:
        before = race.first_rewards
        self._leap(race, min(self._stride, 100))
        found = [now for was, now in zip(before, race.first_rewards, strict=True) if now and not was]
        if found:
            self.seeking = False
            self._seek(self.playhead().tick_of(*min(found)[:2]))
        elif race.finished:
            self.seeking = False
            if began := self._sought_from:
                self._seek(self.playhead().tick_of(began.episode, began.step - 1))
                names = (
                    snapshot.agent for snapshot, step in zip(began.snapshots, before, strict=True) if not step
                )
                self.messages.put(f"No reward was ever found by {', '.join(names)}.")

    def _halt(self) -> None:
        self.paused, self.seeking = True, False

    def _seek(self, tick: int) -> None:
        self.frame = self.playhead().seek(tick)

    def _live(self, advance: Callable[[], None]) -> None:
        self._playhead = None
        if not self.error:
            advance()
            self.redraw()


def _exempt_from_collection() -> None:
    """Numba and PyTorch leave so many objects that each full collection would stall the screen for 0.1 s."""
    gc.unfreeze()  # so that earlier runs can go
    gc.collect()
    gc.freeze()
