from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.animation import FFMpegWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from undula._pictures.sampling import spread
from undula._pictures.style import Show

_LONGEST_GIF = 200
"""In frames, which a GIF's writer keeps in memory."""


def write_movie(scene: Callable[[Figure, list[int]], Show], frames: int, folder: Path) -> Path:
    """`scene` sets a figure up for some frames, and gives the function that shows one."""
    has_ffmpeg = FFMpegWriter.isAvailable()
    shown = spread(frames, frames if has_ffmpeg else _LONGEST_GIF)
    rate = int(np.clip(len(shown) / 6, 2, 25))
    figure = Figure(layout="constrained", dpi=100)
    canvas: Any = FigureCanvasAgg(figure)
    show = scene(figure, shown)
    canvas.draw()
    figure.set_layout_engine("none")  # or the axes would shake

    if has_ffmpeg:
        file = folder / "movie.mp4"
        writer = FFMpegWriter(fps=rate)
        with writer.saving(figure, file.absolute(), dpi=150):
            for frame in shown:
                show(frame)
                writer.grab_frame()
        return file

    def stills() -> Iterator[Image.Image]:
        for frame in shown:
            show(frame)
            canvas.draw()
            still = Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3])
            yield still.quantize(palette=still.quantize(method=Image.Quantize.MAXCOVERAGE))  # it dithers

    file = folder / "movie.gif"
    rest = stills()
    next(rest).save(file, save_all=True, append_images=rest, duration=1000 // rate, loop=0)
    return file
