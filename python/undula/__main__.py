"""The program `undula`. Every command but `plot` is the library's own."""

import signal
import sys


def main() -> int:
    """Does what the command line says, and returns the exit status."""
    for number in (signal.SIGINT, signal.SIGPIPE):  # Python's own handling would not reach the library
        signal.signal(number, signal.SIG_DFL)
    try:
        from undula._library import core
    except ImportError as error:
        print(f"undula: error: {error}", file=sys.stderr)
        return 1
    if sys.argv[1:2] != ["plot"]:
        return core.program(sys.argv[1:])

    from undula._pictures.command import plot_command

    return plot_command(sys.argv[2:])


if __name__ == "__main__":
    sys.exit(main())
