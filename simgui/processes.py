"""Worker processes. Unlike the standard library's, loky's do not run the user's script again."""

import os
import signal
import sys
import threading
import time
import warnings
from pathlib import Path

lazy import loky

from simgui.errors import Caution

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")


def worker_process(idle_seconds: float) -> loky.ProcessPoolExecutor:
    """A pool of one. Its process starts when there is work, and ends after so long without any."""
    return loky.ProcessPoolExecutor(
        1, timeout=idle_seconds, env=_ONE_THREAD, initializer=_initialise, initargs=(os.getpid(),)
    )


def _initialise(parent: int) -> None:
    """A worker leaves Ctrl+C to its parent, and does not outlive one that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    warnings.simplefilter("ignore", Caution)  # they go back with the outcome
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.stderr is None:  # as from the Start menu of Windows; loky cannot work without one
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    if os.name == "posix":  # elsewhere the parent's number never changes, and the idle limit ends it
        threading.Thread(target=watch, daemon=True).start()
