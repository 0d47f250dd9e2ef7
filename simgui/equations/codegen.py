"""Writes kernels from terms. No text of a user's goes into one: names become a0, a1 and so on, and numbers are floats.

What stays the same during a run is passed in as numbers, so other constants or another time step compile nothing.
"""

import functools
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui.equations.checking import MAX_DRAWS
from simgui.equations.terms import COMPARISONS, DRAWS, LOGICAL, Term, Terms, evaluate, ordered, replaced, variable

SLOW = ("exp", "expm1", "exprel", "tanh", "/")
FIRES = "_fires"
"""Not an array: what is assigned to it is the result of `in_words`."""
_SLOT, _BATCH = "_slot_", 128
_INFIX = {op: f"{{}} {op} {{}}" for op in ("+", "*", "/", "//", "%", *COMPARISONS)}
_FORMS = _INFIX | {
    "and": "{} & {}",
    "or": "{} | {}",
    "not": "not {}",
    "**": "np.power({}, {})",
    "where": "select({}, {}, {})",
    "min": "select({1} < {0}, {1}, {0})",
    "max": "select({1} > {0}, {1}, {0})",
    "clip": "select({0} < {1}, {1}, select({0} > {2}, {2}, {0}))",
    "abs": "abs({})",
    "int": "np.trunc({})",
    "round": "np.rint({})",
    "flushed": "flushed({})",
    "exp": "exp({})",
    "expm1": "expm1({})",
    "exprel": "select({0} == 0.0, 1.0, expm1({0}) / {0})",
    "tanh": "1.0 / (1.0 + 2.0 / expm1(2.0 * {0}))",
}


class Code:
    """The arguments that one kernel needs, gathered as its lines are written.

    Parameters
    ----------
    index_of
        For the name of an array, the expression in the kernel that indexes it.
    row
        The expression that picks a row of the table of fixed values, if it has several.
    """

    def __init__(self, index_of: Callable[[str], str], row: str = "") -> None:
        self._index_of, self._row = index_of, row
        self.arrays: dict[str, str] = {}
        """By name, the kernel's own name for it."""
        self.written: set[str] = set()
        self._fixed: dict[Term, int] = {}
        self._each: list[str] = []
        self.buffer_size = 0
        """That of the kernel's parameter `buffer`, which `packed` needs."""

    def item(self, name: str) -> str:
        if name == FIRES:
            return name
        if name.startswith(_SLOT):  # they share one array, so the compiler knows that none overlap
            return f"buffer[{name.removeprefix(_SLOT)} + n]"
        return f"{self.arrays.setdefault(name, f'a{len(self.arrays)}')}[{self._index_of(name)}]"

    def lines(self, assignments: Terms, key: str = "") -> list[str]:
        """All are worked out before any is stored. `key` is the expression for the key of random draws."""
        terms = _scheduled(ordered(assignments.values(), lambda term: term.fixed))
        uses = Counter([*assignments.values(), *(arg for term in terms for arg in term.args)])
        local: dict[Term, str] = {}
        lines: list[str] = []

        def real(term: Term) -> str:
            return f"select({local[term]}, 1.0, 0.0)" if _is_boolean(term) else local[term]

        def boolean(term: Term) -> str:
            return local[term] if _is_boolean(term) else f"({local[term]} != 0.0)"

        for term in terms:
            op, args = term.op, term.args
            if term.fixed:
                local[term] = self._fixed_value(term)
                continue
            if op == "variable":
                value = "step" if term.value == "_step" else self.item(term.value)
            elif op in DRAWS:
                value = f"{'uniform' if op == 'rand' else 'normal'}({key}, clock[0] * {MAX_DRAWS} + {term.value})"
            elif op == "+" and (
                products := [arg for arg in args if arg.op == "*" and not arg.fixed and uses[arg] == 1]
            ):
                other = args[args[0] is products[-1]]
                factor, rest = map(real, products[-1].args)
                value = f"{real(other)} - {rest}" if factor == "(-1.0)" else f"fma({factor}, {rest}, {real(other)})"
            elif op == "/" and args[1].op == "exprel" and not args[1].fixed:  # one division instead of two
                x = real(args[1].args[0])
                value = f"{real(args[0])} * select({x} == 0.0, 1.0, {x} / expm1({x}))"
            else:
                conditions = len(args) if op in LOGICAL else int(op == "where")
                parts = [*map(boolean, args[:conditions]), *map(real, args[conditions:])]
                value = _FORMS.get(op, f"np.{op}({', '.join(['{}'] * len(args))})").format(*parts)
            local[term] = f"x{len(lines)}"
            lines.append(f"{local[term]} = {value}")
        self.written |= assignments.keys()
        # The sum keeps the compiler from storing only what a condition changes, which some processors do slowly.
        stored = {name: real(term) + " + 0.0" * (term.op == "where") for name, term in assignments.items()}
        return _without_dead(lines + [f"{self.item(name)} = {value}" for name, value in stored.items()])

    def in_words(self, lines: list[str], size: int) -> list[str]:
        """A loop of these lines for each `i` below `count`, which sets a bit wherever `FIRES` is not 0.

        The kernel's parameter `words` gets `size` bits in each number.
        """
        self._each = ["i = first + place", *lines, f"return bit_if({FIRES} != 0.0, place)"]
        loop = f"vector_loop(each, min({size}, count - {size} * w), (np.uint64({size} * w), $shared))"
        return ["for w in range(len(words)):", f"    words[w] = {loop}"]

    def packed(self, assignments: Terms, place: str, key: str, added: Collection[str] = ()) -> list[list[str]]:
        """Three loops for `in_batches` that gather scattered values, work on them as vector code, and put them back.

        `place` is the line that finds the index of item `low + n`. Terms for the names in `added` are added to them.
        """
        leaves = (each for each in ordered(assignments.values()) if each.op in ("variable", *DRAWS))
        inputs = {each: self._slot() for each in leaves if each.value != "_step"}
        outputs = {name: variable(self._slot()) for name in assignments}
        results = replaced(assignments, {term: variable(slot) for term, slot in inputs.items()})
        stages = (
            {slot: term for term, slot in inputs.items()},
            {outputs[name].value: term for name, term in results.items()},
            {name: variable(name) + new if name in added else new for name, new in outputs.items()},
        )
        return [[place, *self.lines(stage, key)] for stage in stages]

    def _slot(self) -> str:
        self.buffer_size += _BATCH
        return f"{_SLOT}{self.buffer_size - _BATCH}"

    def source(self, parameters: str, body: Iterable[str]) -> str:
        """Of a function that takes `parameters`, the clock, the table of fixed values and then the `arrays`."""
        body, arguments = list(body), [parameters, "clock", "fixed", *self.arrays.values()]
        start = {"step": "np.float64(clock[0])"}
        start |= {f"c{at}": f"fixed[0, {at}]" for at in self._fixed.values() if not self._row}
        shared = ", ".join([*arguments, *start])
        each = [f"def each(place, first, {shared}):", *indented(self._each)] if self._each else []
        kernel = [*(f"{name} = {value}" for name, value in start.items()), *body]
        return "\n".join([*each, f"def kernel({', '.join(arguments)}):", *indented(kernel)]).replace("$shared", shared)

    def fixed_values(self, constants: Mapping[str, ArrayLike], rows: int = 1) -> np.ndarray:
        """The table for the kernel. Each constant is a number, or one for each row."""
        table = np.zeros((rows, len(self._fixed)))
        for at, value in enumerate(evaluate(self._fixed, constants)):
            table[:, at] = value
        return table

    def _fixed_value(self, term: Term) -> str:
        if term.op == "number" and math.isfinite(term.value):
            return f"({term.value!r})"
        at = self._fixed.setdefault(term, len(self._fixed))
        return f"fixed[{self._row}, {at}]" if self._row else f"c{at}"


def in_batches(loops: Iterable[list[str]], count: str) -> list[str]:
    """Runs each loop over `n` for one batch, which begins at `low`, before it goes on to the next."""
    body = [f"for low in range(0, {count}, {_BATCH}):", f"    size = min({count} - low, {_BATCH})"]
    return body + [line for loop in loops for line in indented(["for n in range(size):", *indented(loop)])]


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return ["    " * depth + line for line in lines]


@functools.lru_cache(512)
def function_from(source: str, tools: tuple[Callable[..., object], ...]) -> Callable[..., None]:
    """The function of a `Code.source`, which may call these tools. Equal sources give one function."""
    names: dict[str, Any] = {"__name__": __name__, "np": np, **{tool.__name__: tool for tool in tools}}
    exec(compile(source, "<equations>", "exec"), names)
    return names["kernel"]


def _scheduled(terms: list[Term]) -> list[Term]:
    """Slow operations that do not wait for one another come together, so that the processor overlaps them."""
    depth: dict[Term, int] = {}
    for term in terms:
        depth[term] = 0 if term.fixed else max((depth[arg] for arg in term.args), default=0) + (term.op in SLOW)
    return sorted(terms, key=depth.__getitem__)


def _without_dead(lines: list[str]) -> list[str]:
    """A product that went into an `fma` is no longer needed, and each line takes time to compile."""
    kept, used = list[str](), set[str]()
    for line in reversed(lines):
        name, value = line.split(" = ", 1)
        if name in used or not name.startswith("x"):
            kept.append(line)
            used.update(re.findall(r"x\d+", value))
    return kept[::-1]


def _is_boolean(term: Term) -> bool:
    return term.op in COMPARISONS + LOGICAL and not term.fixed
