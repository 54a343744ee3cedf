"""Play, pause, step and rewind, for a live race or a replay.

All the work is done on a thread of its own, so that the keys always answer. Only that thread changes a
Playback's fields. The screen reads its `status`, and calls its commands, which are queued for the thread.
"""

import functools
import gc
import math
import queue
import threading
import time
from collections.abc import Callable, Sequence
from typing import Concatenate, NamedTuple, ParamSpec

from gridexplore.errors import InputError
from gridexplore.levels.level import Level
from gridexplore.recording.file import Replay, ReplaySaver
from gridexplore.recording.frame import Frame
from gridexplore.recording.playhead import Playhead
from gridexplore.runs.race import Race

P = ParamSpec("P")

SPEEDS = (2, 5, 15, 50, 200, 1_000, 5_000, 30_000, math.inf)  # steps a second
_LEAP_SPEED = 1_000  # from this speed up, a live race moves by whole episodes
_SLICE_SECONDS = 0.02  # the time to work between two frames


class Source(NamedTuple):
    """What is played: a race or a replay."""

    level: Level
    episodes: int
    race: Race | None = None
    replay: Replay | None = None
    saver: ReplaySaver | None = None
    device: str = ""
    warnings: Sequence[str] = ()


class Status(NamedTuple):
    """Everything that the screen shows of a playback. It is replaced whole, so its fields always agree."""

    speed: float
    source: Source | None = None  # None, like `frame`, until the source has been opened
    frame: Frame | None = None
    error: Exception | None = None
    paused: bool = False
    seeking: bool = False  # running ahead to a first reward
    rewound: bool = False
    at_end: bool = False
    position: float = 0.0  # from 0 to 1, through a race's episodes or a replay's steps


def _command(
    method: Callable[Concatenate["Playback", P], None],
) -> Callable[Concatenate["Playback", P], None]:
    """Makes a call return at once, and the method run later on the playback's thread."""

    @functools.wraps(method)
    def enqueue(self: "Playback", /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.send(functools.partial(method, self, *args, **kwargs))

    return enqueue


class Playback:
    def __init__(self, open_source: Callable[[], Source], speed: float) -> None:
        self.status = Status(speed)
        self.messages: queue.SimpleQueue[str] = queue.SimpleQueue()  # for the screen to show
        self.thread = threading.Thread(target=self._work, args=(open_source,), name="playback", daemon=True)
        self._commands: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._source: Source | None = None
        self._frame: Frame | None = None
        self._error: Exception | None = None
        self._playhead: Playhead | None = None  # for a race, only while it is rewound
        self._speed, self._paused = speed, False
        self._seeking_from: Frame | None = None  # where a search for a first reward began
        self._plan_step: int | None = None
        self._steps_due = 0.0
        self._episodes_per_leap = 1
        self._ticks_per_episode = 1.0

    def send(self, command: Callable[[], object]) -> None:
        """Have the playback's thread call a function."""
        self._commands.put(command)

    def close(self, seconds: float | None = 0.3) -> None:
        """Stop, and wait this long for the thread. The recording is saved even if the thread is still busy."""
        self._closing.set()
        self.send(lambda: None)
        self._close_race()  # the thread may be waiting for a user's agent that will never answer
        if self.thread.is_alive():
            self.thread.join(seconds)
        if self._source and self._source.saver:
            self._source.saver.save()

    @_command
    def toggle_pause(self) -> None:
        """At the end, play again from the start."""
        if self._at_end:
            self._seek(0)
            self._paused = False
        else:
            self._paused, self._seeking_from = not self._paused or bool(self._seeking_from), None

    @_command
    def change_speed(self, change: int) -> None:
        self._speed = SPEEDS[min(max(SPEEDS.index(self._speed) + change, 0), len(SPEEDS) - 1)]
        self._paused = False

    @_command
    def change_plan_step(self, change: int) -> None:
        """Show the agents' layers for another step of the episode. Before step 0 comes their own step again."""
        assert self._source
        if self._rewound:
            self.messages.put("Past plans are not kept; press End for the latest.")
            return
        step = (-1 if self._plan_step is None else self._plan_step) + change
        self._plan_step = None if step < 0 else min(step, self._source.level.world.horizon - 1)
        self._show_latest()

    @_command
    def step(self, ticks: int) -> None:
        self._pause()
        if ticks < 0 or self._rewound or self._race is None:
            self._seek(self.playhead().tick + ticks)
        else:
            self._advance(self._race.tick)

    @_command
    def skip_episodes(self, episodes: int) -> None:
        self._pause()
        assert self._frame
        race, target = self._race, self._frame.episode + episodes * bool(self._frame.step)
        if episodes < 0 or self._rewound or race is None:
            self._seek(self.playhead().episode_tick(target - self._frame.episode))
        if race and episodes > 0 and (self._frame.episode < target or not self._frame.step):
            self._advance(lambda: race.leap(target - race.episode, self._closing.is_set))

    @_command
    def scrub(self, share: float) -> None:
        """Move by a share of the steps that are held."""
        self._pause()
        playhead = self.playhead()
        self._seek(playhead.tick + int(math.copysign(math.ceil(abs(share) * playhead.ticks), share)))

    @_command
    def go_to(self, position: float) -> None:
        """Go as near to a position on the timeline as the steps that are held allow."""
        self._pause()
        playhead, race = self.playhead(), self._race
        if race and position:
            self._seek(playhead.tick_of(round(position * race.episodes), 0))
        else:
            self._seek(round(position * playhead.ticks))

    @_command
    def find_first_reward(self) -> None:
        """Go to the next moment at which an agent gets its first reward, running ahead if need be."""
        assert self._source
        self._pause()
        above, race = self._source.level.world.ordinary_reward, self._race
        if tick := self.playhead().reward_tick(above):
            self._seek(tick)
        elif race and not race.finished and not all(race.first_rewards):
            self._seeking_from = self._frame
        elif tick := self.playhead().reward_tick(above, after=0):
            self._seek(tick)
        elif race and (episodes := [step.episode for step in race.first_rewards if step]):
            self.messages.put(
                f"The first reward came in episode {min(episodes) + 1:,}, too far back to rewind to."
            )
        else:
            self.messages.put("No agent has found a reward.")

    # The rest runs on the playback's thread.

    def playhead(self) -> Playhead:
        assert self._source
        if self._playhead is None:
            race, replay, world = self._source.race, self._source.replay, self._source.level.world
            self._playhead = race.playhead() if race else Playhead(world, replay.tapes if replay else [])
        return self._playhead

    @property
    def _race(self) -> Race | None:
        return self._source.race if self._source else None

    @property
    def _rewound(self) -> bool:
        return self._playhead is not None and self._playhead.tick < self._playhead.ticks

    @property
    def _at_end(self) -> bool:
        return not self._rewound and (self._race is None or self._race.finished)

    def _work(self, open_source: Callable[[], Source]) -> None:
        try:
            self._source = open_source()
            if not self._closing.is_set():  # `close` may have come before there was a race to close
                self._show_start(self._source)
                self._run_jobs()
        except Exception as error:
            if not self._closing.is_set():
                self.status = self.status._replace(error=error)
        finally:
            self._close_race()

    def _close_race(self) -> None:
        if self._race:
            self._race.close()

    def _run_jobs(self) -> None:
        while not self._closing.is_set():
            self._publish()
            try:
                self._next_job()()
                if self._source and self._source.saver:
                    self._source.saver.save_if_due()
            except InputError as error:
                self.messages.put(str(error))  # such as a full disk, which need not stop the race
            except Exception as error:
                self._error = error

    def _show_start(self, source: Source) -> None:
        for warning in source.warnings:
            self.messages.put(warning)
        _exempt_from_collection()
        self._ticks_per_episode = source.level.world.horizon
        self._show_latest() if self._race else self._seek(0)
        self._moved_at = time.monotonic()

    def _publish(self) -> None:
        race, frame, rewound = self._race, self._frame, self._rewound
        if race and frame:
            position = (frame.episode if rewound else race.episode) / race.episodes
        else:
            position = self.playhead().tick / max(self.playhead().ticks, 1)
        self.status = Status(
            self._speed,
            self._source,
            frame,
            self._error,
            paused=self._paused,
            seeking=bool(self._seeking_from),
            rewound=rewound,
            at_end=self._at_end,
            position=position,
        )

    def _next_job(self) -> Callable[[], object]:
        """The next command if there is one, and otherwise moving forward."""
        moving = not self._error and not self._at_end and (self._seeking_from or not self._paused)
        flat_out = self._seeking_from or (self._speed == math.inf and self._race and not self._rewound)
        try:
            return self._commands.get(block=not (moving and flat_out), timeout=0.01 if moving else 0.1)
        except queue.Empty:
            return self._move if moving else lambda: None

    def _move(self) -> None:
        race, now = self._race, time.monotonic()
        seconds, self._moved_at = min(now - self._moved_at, 0.1), now
        if race and self._seeking_from:
            self._run_to_reward(race, self._seeking_from)
        elif race is None or self._rewound:
            self._steps_due += seconds * min(self._speed, max(self.playhead().ticks / 3, SPEEDS[-2]))
            if ticks := int(self._steps_due):
                self._steps_due -= ticks
                self._seek(self.playhead().tick + ticks)
        elif self._speed == math.inf:
            self._leap(race, self._episodes_per_leap)
        else:
            self._move_at_speed(race, seconds)

    def _move_at_speed(self, race: Race, seconds: float) -> None:
        self._steps_due += seconds * self._speed
        if self._speed >= _LEAP_SPEED:
            if episodes := int(self._steps_due / self._ticks_per_episode):
                self._steps_due %= self._ticks_per_episode
                self._leap(race, min(episodes, self._episodes_per_leap))
        elif ticks := int(self._steps_due):
            self._steps_due -= ticks
            self._advance(lambda: self._tick(race, ticks))

    def _tick(self, race: Race, ticks: int) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        for _ in range(ticks):
            race.tick()
            if time.monotonic() > deadline:
                return

    def _leap(self, race: Race, episodes: int) -> None:
        """Run whole episodes. The time that they take sizes the next leap, so that frames keep coming."""
        began, episode, steps = time.monotonic(), race.episode, race.most_steps
        self._advance(lambda: race.leap(episodes, self._closing.is_set))
        affordable = episodes * _SLICE_SECONDS / max(time.monotonic() - began, 1e-4)
        self._episodes_per_leap = max(int(min(affordable, 4 * self._episodes_per_leap)), 1)
        if race.episode > episode:
            self._ticks_per_episode = max((race.most_steps - steps) / (race.episode - episode), 1.0)

    def _run_to_reward(self, race: Race, began: Frame) -> None:
        before = race.first_rewards
        self._leap(race, min(self._episodes_per_leap, 100))
        found = [now for was, now in zip(before, race.first_rewards, strict=True) if now and not was]
        if found:
            self._seeking_from = None
            self._seek(self.playhead().tick_of(*min(found)[:2]))
        elif race.finished:
            self._seeking_from = None
            self._seek(self.playhead().tick_of(began.episode, began.step - 1))
            names = (each.agent for each, step in zip(began.snapshots, before, strict=True) if not step)
            self.messages.put(f"No reward was ever found by {', '.join(names)}.")

    def _pause(self) -> None:
        self._paused, self._seeking_from = True, None

    def _seek(self, tick: int) -> None:
        self._frame = self.playhead().seek(tick)

    def _advance(self, take_steps: Callable[[], None]) -> None:
        self._playhead = None
        if not self._error:
            take_steps()
            self._show_latest()

    def _show_latest(self) -> None:
        if self._race:
            self._frame = self._race.frame(self._plan_step)


def _exempt_from_collection() -> None:
    """Numba and PyTorch leave so many objects that each full collection would stall the screen for 0.1 s."""
    gc.unfreeze()  # so that earlier races can be collected
    gc.collect()
    gc.freeze()
