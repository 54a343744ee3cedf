import asyncio
import contextlib
import time

import pytest

from gridexplore.tui.app import GridExploreApp


class Driver:
    """Pilot, for an app whose work happens on other threads and whose timers never rest."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return self.app.screen

    async def press(self, *keys):
        """All at once, as a held key or a paste would."""
        from textual.events import Key

        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))
        await self.pilot.pause(0.01)

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, f"it never happened; the screen shows:\n{self.text()}"
            await asyncio.sleep(0.01)
        return found

    async def sees(self, text):
        await self.until(lambda: text in self.text())

    async def reaches(self, screen_type):
        await self.until(lambda: isinstance(self.screen, screen_type) and self.screen.is_mounted)
        return self.screen

    def text(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())


@pytest.fixture
def drive(monkeypatch):
    monkeypatch.setenv("COLORTERM", "truecolor")

    @contextlib.asynccontextmanager
    async def drive(first_screen, size=(80, 24), device=None):
        async with GridExploreApp(first_screen, device).run_test(size=size, notifications=True) as pilot:
            yield Driver(pilot)
            pilot.app.close_all()

    return drive
