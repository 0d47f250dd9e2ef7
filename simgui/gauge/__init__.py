"""Tells new states from known ones, and projects states of many dimensions onto a plane."""

from simgui.gauge.compiling import compile_kernels, compiled
from simgui.gauge.projecting import Projection, Projector, sammon

__all__ = ["Projection", "Projector", "compile_kernels", "compiled", "sammon"]
