"""Carries a layer's own arithmetic through time and over a batch, as compiled code that lets other threads run.

Arrays are steps by trials by units. The first `own` columns of `seen` are the layer's last activations.
"""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

_step: Any
_multiply: Any


def _onwards(
    seen: Any, weights: Any, net: Any, cells: Any, out: Any, own: int, option: int, held: Any, levels: Any
) -> None:
    for t in range(len(net)):
        _multiply(seen[t], weights, net[t])  # noqa: F821 (each copy has its own two globals)
        _step(t, seen, net, cells, out, own, option, held, levels)  # noqa: F821


def _backwards(
    back: Any, carry: Any, d_cell: Any, net: Any, cells: Any, out: Any, d_out: Any, option: int, held: Any
) -> None:
    for t in range(len(net) - 1, -1, -1):
        _step(t, carry, d_cell, net, cells, out, d_out, option, held)  # noqa: F821
        if carry.size:
            _multiply(net[t], back, carry)  # noqa: F821


def _step_onwards(forward: Any) -> Callable[..., None]:
    def step(t: int, seen: Any, net: Any, cells: Any, out: Any, own: int, option: int, held: Any, levels: Any) -> None:
        for b in range(out.shape[1]):
            now, later = out[t, b], seen[t + 1, b]
            forward(net[t, b], cells[t, b], cells[t + 1, b], now, option)
            for i in range(len(held)):
                now[held[i]] = levels[i]
            for i in range(own):
                later[i] = now[i]

    return step


def _step_backwards(backward: Any) -> Callable[..., None]:
    def step(
        t: int, carry: Any, d_cell: Any, net: Any, cells: Any, out: Any, d_out: Any, option: int, held: Any
    ) -> None:
        for b in range(out.shape[1]):
            now, later = d_out[t, b], carry[b]
            for i in range(len(later)):
                now[i] += later[i]
            for i in range(len(held)):
                now[held[i]] = 0.0
            backward(net[t, b], cells[t, b], cells[t + 1, b], out[t, b], now, d_cell[b], option)

    return step


@functools.cache
def multiplier(compiled: bool) -> Any:
    """A function of a, b and c that sets c to a @ b."""
    if not compiled:
        return np.matmul
    from simgui.training.products import multiply

    return multiply


def onwards(forward: Any, compiled: bool) -> Any:
    return _passing(_onwards, _step_onwards, forward, compiled)


def backwards(backward: Any, compiled: bool) -> Any:
    return _passing(_backwards, _step_backwards, backward, compiled)


@functools.cache
def _passing(template: Any, stepper: Any, arithmetic: Any, compiled: bool) -> Any:
    if not compiled:
        return FunctionType(template.__code__, {"_step": stepper(arithmetic), "_multiply": np.matmul})
    from simgui.caching import on_demand  # Numba takes half a second to import
    from simgui.engine.compiler import jit

    step = jit(stepper(arithmetic))
    whole = FunctionType(template.__code__, {**globals(), "_step": step, "_multiply": multiplier(compiled)})
    return on_demand(whole, nogil=True, error_model="numpy", _nrt=False)
