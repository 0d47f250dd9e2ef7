"""The `simgui` command. Results go to standard output, and everything else to standard error."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import simgui
from simgui.cli.arguments import parse
from simgui.cli.terminal import tell
from simgui.errors import Caution, SimguiError

_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as shells report those signals
_YOUNG_OBJECTS = 10_000


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit with its status."""
    # Nearly all that a command makes stays to the end, so looking for garbage is mostly wasted, above all at exit.
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    sys.exit(_status(sys.argv[1:] if arguments is None else arguments))


def _status(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parse(arguments)
        # Each command is a module, loaded only now, so that --help and mistakes answer at once.
        command = import_module(f"simgui.cli.{options.command}")
        warnings.simplefilter("ignore", Caution)  # commands tell them in their own way
        if getattr(options, "threads", None) is not None:
            simgui.set_threads(options.threads)
        status = command.execute(options)
        print(end="", flush=True)
        return status or 0
    except SimguiError as error:
        tell(str(error))
    except MemoryError:
        tell("out of memory; try a smaller network or fewer points")
    except KeyboardInterrupt:
        tell("interrupted")
        return _INTERRUPTED
    except OSError as error:
        # Python flushes standard output once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL) and not error.filename:  # the second is how Windows says it
            return _PIPE_CLOSED
        tell(f"{error.filename or 'the output'}: {error.strerror}")
    return 1
