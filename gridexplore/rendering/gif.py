"""A run as an animated GIF: a column for each agent, with its visits over its bonus, and one regret plot."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from gridexplore.errors import printable
from gridexplore.levels.level import Level
from gridexplore.recording.frame import Frame, Snapshot
from gridexplore.recording.playhead import Playhead
from gridexplore.rendering.board import Board, Paint
from gridexplore.rendering.colours import BACKGROUND, LANE_COLOURS, palette
from gridexplore.rendering.images import font_of_size, picture_image
from gridexplore.rendering.layers import Scale, Scales, heat_of, layer_names
from gridexplore.support.files import atomic_write
from gridexplore.support.tables import short_number

_FRAMES, _FRAME_MS, _LAST_FRAME_MS = 90, 100, 2500
_PANEL, _GAP, _LINE, _PLOT = 240, 16, 24, 130
_TEXT, _FAINT = "#e6e9ef", "#8b93a3"


def write_gif(level: Level, playhead: Playhead, path: Path, *, overwrite: bool = False) -> None:
    """Early steps get more of the frames, since most is learned early. The playhead is left where it was."""
    with atomic_write(path, overwrite=overwrite) as file:
        was_at, drawer = playhead.tick, _FrameDrawer(level, playhead.seek(playhead.ticks))
        ticks = np.unique((np.linspace(0, 1, _FRAMES) ** 3 * playhead.ticks).astype(int))
        images = [drawer.draw(playhead.seek(tick)) for tick in ticks.tolist()]
        playhead.seek(was_at)
        durations = [_FRAME_MS] * (len(images) - 1) + [_LAST_FRAME_MS]
        images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)


class _FrameDrawer:
    def __init__(self, level: Level, end: Frame) -> None:
        self.level, self.board, self.scales = level, Board(level.world), Scales()
        self.font = font_of_size(13)
        self.layers = ["visits", *["bonus"] * ("bonus" in layer_names(end))]
        self.is_bandit = level.world.scene.is_bandit
        rows, columns = self.board.shape
        self.tile = max(_PANEL // max(rows, columns), 1)
        self.panel = (_PANEL, _PANEL // 2) if self.is_bandit else (columns * self.tile, rows * self.tile)
        self.pitch = max(self.panel[0], _PANEL) + _GAP, self.panel[1] + 2 * _LINE + 4
        self.one_row = len(end.snapshots) == 1  # one agent's layers stand side by side
        across, down = (len(self.layers), 1) if self.one_row else (len(end.snapshots), len(self.layers))
        self.size = _GAP + across * self.pitch[0], _LINE + _GAP + down * self.pitch[1] + _PLOT + _LINE

    def draw(self, frame: Frame) -> Image.Image:
        image = Image.new("RGB", self.size, BACKGROUND[True])
        time = f", {self.board.unit} {frame.episode + 1:,}"
        self._write(image, (_GAP, 8), self._fitted(self.level.name, time, self.size[0] - _GAP), _TEXT)
        for number, layer in enumerate(self.layers):
            heats = [heat_of(layer, snapshot, self.level) for snapshot in frame.snapshots]
            shown = [heat and (heat.values if self.is_bandit else self.board.by_cell(heat)) for heat in heats]
            scale = self.scales.shared(layer, [values for values in shown if values is not None])
            for lane, (snapshot, heat, values) in enumerate(zip(frame.snapshots, heats, shown, strict=True)):
                column, row = (number, 0) if self.one_row else (lane, number)
                x, y = _GAP + column * self.pitch[0], _LINE + _GAP + row * self.pitch[1]
                title = self._fitted(snapshot.agent, f": {heat.title if heat else 'no ' + layer}", _PANEL)
                self._write(image, (x, y), title, LANE_COLOURS[True][lane])
                image.paste(self._panel(snapshot, values, scale), (x, y + _LINE - 4))
                if heat:
                    self._legend(image, (x, y + _LINE + self.panel[1]), scale)
        self._plot(image, frame)
        return image.quantize(method=Image.Quantize.FASTOCTREE)

    def _panel(self, snapshot: Snapshot, values: np.ndarray | None, scale: Scale) -> Image.Image:
        if not self.is_bandit:
            shades = None if values is None else scale.shades(values)
            return picture_image(
                self.board.picture(shades, agent=snapshot.state), scale.colour_map, self.tile
            )
        colours, (width, height) = palette(scale.colour_map, dark=True), self.panel
        image = Image.new("RGB", self.panel, tuple(colours[Paint.BLANK].tolist()))
        if values is not None and values.ndim == 2:
            bars = values[snapshot.last.state if snapshot.last else 0]
            draw, pitch, base = ImageDraw.Draw(image), width / len(bars), height - 18
            for arm, shade in enumerate(scale.shades(bars).tolist()):
                top = base * (1 - (shade + 1) / (Paint.HAZARD - Paint.HEAT))
                box = (arm + 0.1) * pitch, top, (arm + 0.9) * pitch, base
                draw.rectangle(box, tuple(colours[Paint.HEAT + shade].tolist()))
                if arm % math.ceil(_LINE / pitch) == 0:
                    draw.text(((arm + 0.5) * pitch, base + 4), str(arm + 1), _TEXT, self.font, anchor="mt")
        return image

    def _legend(self, image: Image.Image, corner: tuple[int, int], scale: Scale) -> None:
        x, y = corner
        ramp = palette(scale.colour_map, dark=True)[None, Paint.HEAT : Paint.HAZARD]
        low, high = scale.ends()
        self._write(image, (x, y), low, _FAINT)
        image.paste(Image.fromarray(ramp).resize((96, 8)), (x + 44, y + 5))
        self._write(image, (x + 148, y), high + " (log)" * (scale.curve == "log"), _FAINT)

    def _plot(self, image: Image.Image, frame: Frame) -> None:
        left, right, bottom = _GAP, self.size[0] - 5 * _GAP, self.size[1] - _LINE
        draw, most = (
            ImageDraw.Draw(image),
            np.maximum(np.max([m.curve[-1] for m in frame.snapshots], axis=0), 1e-9),
        )
        draw.line([(left, bottom - _PLOT + 10), (left, bottom), (right, bottom)], _FAINT)
        self._write(image, (left + 8, bottom - _PLOT + 8), "regret", _FAINT)
        self._write(image, (left, bottom + 3), f"{self.board.unit}s 0 to {frame.episode + 1:,}", _FAINT)
        label_y = bottom + 6.0
        for lane, snapshot in sorted(enumerate(frame.snapshots), key=lambda item: item[1].regret):
            points = snapshot.curve / most * (right - left, 15 - _PLOT) + (left, bottom)
            draw.line(points.ravel().tolist(), LANE_COLOURS[True][lane], width=2)
            label_y = min(points[-1, 1] - 8, label_y - 15)
            self._write(image, (right + 8, label_y), short_number(snapshot.regret), LANE_COLOURS[True][lane])

    def _fitted(self, name: str, rest: str, pixels: int) -> str:
        """`name` and `rest` together, with the name cut short if they would be too wide."""
        name = printable(name[:200])
        while len(name) > 1 and self.font.getlength(name + rest) > pixels:
            name = name[:-2] + "…"
        return name + rest

    def _write(self, image: Image.Image, corner: tuple[float, float], text: str, colour: str) -> None:
        ImageDraw.Draw(image).text(corner, printable(text), colour, self.font)
