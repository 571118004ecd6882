"""The command `undula plot`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from undula._errors import InputError
from undula._pictures import FORMATS, plot
from undula._result import load


def plot_command(words: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="undula plot", description="Draw a result as pictures, or as a movie"
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="The folder that a run wrote")
    parser.add_argument(
        "--movie", action="store_true", help="Also all frames, as MP4 with ffmpeg, or else as GIF"
    )
    parser.add_argument("--frame", metavar="N", type=int, help="The frame to draw, from 0; -1 is the last")
    parser.add_argument("--format", choices=FORMATS, default="png", help="Of the pictures (default: png)")
    parser.add_argument("--out", metavar="DIR", type=Path, help="Their folder (default: that of the result)")
    parser.add_argument("--quiet", action="store_true", help="Do not list the files")
    arguments = parser.parse_args(words)
    try:
        result = load(arguments.folder)
        if (status := result.summary["status"]) != "done":
            print(f"undula: warning: the run's status is {status}; this is what it left.", file=sys.stderr)
        folder = arguments.out or (arguments.folder if arguments.folder.is_dir() else arguments.folder.parent)
        for _, _, file in plot(
            result, folder, movie=arguments.movie, frame=arguments.frame, format=arguments.format
        ):
            if not arguments.quiet:
                print(file, flush=True)
    except (InputError, OSError) as error:
        print(f"undula: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0
