"""What the kernels of typed neurons and typed synapses share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simgui.engine.context import Context
from simgui.equations.codegen import Code, function_from
from simgui.equations.neuron import STEP
from simgui.equations.terms import DT, Term, Terms, substituted
from simgui.model.columns import Column, Floats, Ids
from simgui.model.state import INPUT_CURRENT
from simgui.rules import kernel_tools
from simgui.rules.kernel_tools import aligned, bit_if, exp, expm1, fma, normal, select, uniform, vector_loop
from simgui.rules.operators import Call, Kernel, operator

_TOOLS = exp, expm1, fma, normal, select, uniform, bit_if, vector_loop, kernel_tools.flushed


@dataclass(frozen=True)
class Generated:
    """A kernel, with what says which arguments it takes after its own."""

    kernel: Kernel
    code: Code

    @classmethod
    def of(
        cls, code: Code, parameters: str, body: list[str], lasts: Callable[[str], bool], buffer: str = ""
    ) -> Generated:
        """`lasts` says whether the array of that name outlasts a step. `buffer` names the parameters it changes."""
        writes, scratch = (
            " ".join(own for name, own in code.arrays.items() if name in code.written and lasts(name) == lasting)
            for lasting in (True, False)
        )
        source = f"{code.source(parameters, body)}\n# writes {writes}"
        return cls(operator(writes=writes, scratch=f"{scratch} {buffer}")(function_from(source, _TOOLS)), code)

    def call(
        self, own: tuple[Any, ...], clock: Ids, constants: Mapping[str, Any], array: Callable[[str], Column]
    ) -> Call:
        fixed = self.code.fixed_values(constants, max(map(np.size, constants.values())))
        return self.kernel, (*own, clock, fixed, *map(array, self.code.arrays))


def flushed(term: Term) -> Term:
    return Term("flushed", (term,))


def timed(terms: Terms) -> Terms:
    return substituted(terms, {"t": STEP * DT})


def places_in_group(context: Context, rows: slice) -> tuple[Floats, int]:
    """Each neuron's `i`, and the `N` of the first. Neurons outside groups count within these rows."""
    whole = context.layout.groups.get(int(context.model.neurons["group"][rows.start]), rows)
    return np.arange(rows.start - whole.start, rows.stop - whole.start, dtype=float), whole.stop - whole.start


def engine_array(context: Context, name: str, rows: slice) -> Column:
    """What a name stands for that a neuron's equations do not declare. Any other is scratch."""
    match name:
        case "_activation":
            return context.activation[rows]
        case "_fired" | "_refractory":
            return context.state(name[1:])[rows]
        case "_jump":
            return context.state("synapse", 0.0)[rows]
        case "_input":
            context.observed[INPUT_CURRENT.column][rows] = True
            return context.column(INPUT_CURRENT.column)[rows]
    return aligned(rows.stop - rows.start)
