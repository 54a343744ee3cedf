"""Pictures as pixels."""

import functools
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gridexplore.rendering.board import Picture
from gridexplore.rendering.colours import palette

_SMALLEST_LETTER = 12


@functools.cache
def font_of_size(pixels: float) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which comes with Matplotlib. Pillow's own font has no accented, Greek or Cyrillic letters."""
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), pixels)


def picture_image(picture: Picture, colour_map: str, tile: int) -> Image.Image:
    """Each cell is `tile` pixels wide."""
    colours = palette(colour_map, dark=True)[np.maximum(picture.ground, picture.badge)]
    image = Image.fromarray(colours.repeat(tile, axis=0).repeat(tile, axis=1))
    if tile >= _SMALLEST_LETTER:
        draw, font = ImageDraw.Draw(image), font_of_size(0.7 * tile)
        for row, column in np.argwhere(picture.badge).tolist():
            middle = (column + 0.5) * tile, (row + 0.5) * tile
            draw.text(middle, picture.glyph[row, column], "black", font, anchor="mm")
    return image
