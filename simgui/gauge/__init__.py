"""Tells new states from known ones, and projects states of many dimensions onto a plane."""

from simgui.gauge.collecting import Collector
from simgui.gauge.compiling import compile_kernels, compiled
from simgui.gauge.projecting import SAMMON_LIMIT, Projection, Projector, is_finished, sammon
from simgui.gauge.visiting import Branches, visit

__all__ = [
    "SAMMON_LIMIT",
    "Branches",
    "Collector",
    "Projection",
    "Projector",
    "compile_kernels",
    "compiled",
    "is_finished",
    "sammon",
    "visit",
]
