"""The forward pass and backpropagation through time, around a layer's own arithmetic for one step of one trial.

Arrays are steps x trials x units. The first `recurrent` columns of `inputs` are the layer's previous activations.
Compiled passes release the interpreter's lock, so that other threads can run.
"""

import functools
from collections.abc import Callable
from types import FunctionType

from simgui.model.columns import Ids
from simgui.rules.activations import Array
lazy from simgui.caching import on_demand  # Numba takes half a second to import
lazy from simgui.engine import compiler
lazy from simgui.training import products

Kernel = Callable[..., None]

# Each copy of a pass gets its own two globals.
_step: Kernel
_matmul: Kernel


def matmul(compiled: bool) -> Kernel:
    """A function of a, b, c and `adding` that sets c to a @ b, or adds that to it. The compiled one takes float32."""
    return products.multiply if compiled else _multiply


def _multiply(a: Array, b: Array, c: Array, adding: bool) -> None:
    c[:] = a @ b + (c if adding else 0)


@functools.cache
def kernel(function: Kernel, compiled: bool) -> Kernel:
    """A plain function, with those that it calls. It may use `_matmul`, which is `matmul(compiled)`."""
    names = function.__globals__ | {"_matmul": matmul(compiled)}
    copy = FunctionType(function.__code__, names, closure=function.__closure__)
    return on_demand(compiler.resolved(copy), nogil=True, error_model="numpy", _nrt=False) if compiled else copy


def forward_pass(forward: Kernel, compiled: bool, sparse: bool = False) -> Kernel:
    """`_forward` for a layer's `forward`. If `sparse`, its weights are as `products.compressed` gives them."""
    return _specialised(_forward, _forward_step, forward, compiled, sparse)


def backward_pass(backward: Kernel, compiled: bool) -> Kernel:
    """`_backward` for a layer's `backward`."""
    return _specialised(_backward, _backward_step, backward, compiled)


def _forward(
    inputs: Array,
    weights: Array,
    net: Array,
    cells: Array,
    out: Array,
    recurrent: int,
    option: int,
    clamped: Ids,
    levels: Array,
    noise: Array,
) -> None:
    """`noise` is empty, or has the shape of `net`."""
    for t in range(len(net)):
        _matmul(inputs[t], weights, net[t], False)  # noqa: F821
        for trial in range(noise.shape[1]):
            own, more = net[t, trial], noise[t, trial]
            for i in range(len(own)):
                own[i] += more[i]
        _step(t, inputs, net, cells, out, recurrent, option, clamped, levels)  # noqa: F821


def _backward(
    transposed: Array,
    d_next: Array,
    d_cell: Array,
    net: Array,
    cells: Array,
    out: Array,
    d_out: Array,
    option: int,
    clamped: Ids,
) -> None:
    """`transposed` is the recurrent weights, and `d_next` the gradient that they bring back from the next step."""
    for t in range(len(net) - 1, -1, -1):
        _step(t, d_next, d_cell, net, cells, out, d_out, option, clamped)  # noqa: F821
        if d_next.size:
            _matmul(net[t], transposed, d_next, False)  # noqa: F821


def _forward_step(forward: Kernel) -> Kernel:
    def step(
        t: int,
        inputs: Array,
        net: Array,
        cells: Array,
        out: Array,
        recurrent: int,
        option: int,
        clamped: Ids,
        levels: Array,
    ) -> None:
        for trial in range(out.shape[1]):
            now, later = out[t, trial], inputs[t + 1, trial]
            forward(net[t, trial], cells[t, trial], cells[t + 1, trial], now, option)
            for i in range(len(clamped)):
                now[clamped[i]] = levels[i]
            for i in range(recurrent):
                later[i] = now[i]

    return step


def _backward_step(backward: Kernel) -> Kernel:
    def step(
        t: int,
        d_next: Array,
        d_cell: Array,
        net: Array,
        cells: Array,
        out: Array,
        d_out: Array,
        option: int,
        clamped: Ids,
    ) -> None:
        for trial in range(out.shape[1]):
            now, later = d_out[t, trial], d_next[trial]
            for i in range(len(later)):
                now[i] += later[i]
            for i in range(len(clamped)):
                now[clamped[i]] = 0.0
            backward(net[t, trial], cells[t, trial], cells[t + 1, trial], out[t, trial], now, d_cell[trial], option)

    return step


@functools.cache
def _specialised(
    template: Kernel, make_step: Callable[[Kernel], Kernel], arithmetic: Kernel, compiled: bool, sparse: bool = False
) -> Kernel:
    if not compiled:
        return FunctionType(template.__code__, {"_step": make_step(arithmetic), "_matmul": _multiply})
    step = compiler.jit(make_step(arithmetic))
    product = products.sparse_multiply if sparse else matmul(compiled)
    whole = FunctionType(template.__code__, {"__name__": __name__, "_step": step, "_matmul": product})
    return on_demand(whole, nogil=True, error_model="numpy", _nrt=False)
