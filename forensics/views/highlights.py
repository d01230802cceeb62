"""Specular highlights, and pixels clipped to white or black."""

from functools import reduce

from ..tracing.filters import channels, inner
from ..tracing.paint import BLUE, MAGENTA, ORANGE, YELLOW, backdrop, pixels, tinted
from ..tracing.tensor import Tensor
from ..tracing.view import TILE, Layer, Setting, View

HALO = 12
BRIGHTER_THAN_AROUND = 30  # in all eight directions, which leaves out white lines and areas


def paint(rgba: Tensor, margin: Tensor) -> Tensor:
    planes = channels(rgba)
    red, green, blue = planes[0], planes[1], planes[2]
    # A reflection has the colour of the light, so it lifts even the darkest channel.
    darkest, brightest = red.at_most(green).at_most(blue), inner(red.at_least(green).at_least(blue), HALO)
    starts = (0, HALO, 2 * HALO)
    shifted = [darkest[top : top + TILE, left : left + TILE] for top in starts for left in starts]
    darkest = shifted.pop(4)
    around = reduce(Tensor.at_least, shifted)
    specular = (darkest > around + BRIGHTER_THAN_AROUND) * (darkest > 150)

    picture = backdrop(inner(green, HALO))
    picture = tinted(picture, YELLOW, brightest > 254.5 - margin)
    picture = tinted(picture, ORANGE, darkest > 254.5 - margin)
    picture = tinted(picture, BLUE, brightest < margin + 0.5)
    return pixels(tinted(picture, MAGENTA, specular))


LEGEND = {"Highlight": MAGENTA, "Clipped white": ORANGE, "One colour clipped": YELLOW, "Clipped black": BLUE}

VIEW = View(
    title="Highlights",
    look_for="Reflections in eyes and on shiny things should agree on where the light is. Look also for one object "
    "that clips to white or black while equally lit ones do not.",
    innocent="Several lamps, a flash, white print and added contrast do the same.",
    record="It showed pasted parts weakly, and no other edit. Judging the light is up to your eye, and was not tested.",
    layers=[Layer("highlights", "Highlights", paint, legend=LEGEND, paint_halo=HALO)],
    settings=[Setting("margin", "Clipping margin", 2, 0, 30)],
)
