import os
import time

import loky
import psutil
import pytest

from simgui.processes import Processes


def finished(processes, function, *arguments):
    future = processes.submit(function, *arguments)
    try:
        return future.result(60)
    finally:
        processes.release(future)


def test_a_process_serves_the_next_call_unless_it_died():
    processes = Processes(idle_seconds=10)
    first = finished(processes, os.getpid)
    assert finished(processes, os.getpid) == first
    with pytest.raises(loky.BrokenProcessPool):
        finished(processes, os._exit, 1)
    assert finished(processes, os.getpid) != first


def test_a_crash_is_noticed_in_the_first_call_after_a_long_rest():
    processes = Processes(idle_seconds=0.1)
    rested = finished(processes, os.getpid)
    while psutil.pid_exists(rested):
        time.sleep(0.02)
    with pytest.raises(loky.BrokenProcessPool):
        finished(processes, os._exit, 1)
