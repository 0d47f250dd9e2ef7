"""Arithmetic that users type. It is parsed and walked, never executed as Python."""

import ast
import functools
import operator
import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from simgui.errors import InvalidValue, suggest

MAX_LENGTH = 2000
MAX_DEPTH = 100
MAX_DIMENSIONS = 1024

type _Function = Callable[..., np.ndarray]

_CONSTANTS = {"pi": np.pi, "e": np.e}
_UNARY = "sin cos tan sinh cosh tanh exp log log10 sqrt abs sign floor ceil round arcsin arccos arctan"
FUNCTIONS: dict[str, tuple[_Function, int]] = {
    **{name: (getattr(np, name), 1) for name in _UNARY.split()},
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
    "arctan2": (np.arctan2, 2),
    "clip": (np.clip, 3),
    "where": (np.where, 3),
}
_OPERATORS: dict[type, _Function] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: np.logical_not,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}

warnings.filterwarnings("ignore", module="<formula>")  # Python's remarks on its own syntax mean nothing to users


def evaluate(text: str, **variables: np.ndarray) -> np.ndarray:
    """The value at many points at once. Variables and result are arrays of points by dimensions.

    Values separated by commas, or in square brackets, become the result's dimensions.
    """
    with np.errstate(all="ignore"):
        value = _value(_parse(text), variables, 0)
    return np.broadcast_to(value, (max(map(len, variables.values())), value.shape[1]))


@functools.lru_cache(maxsize=256)
def highest_frequency(text: str, dt: float) -> float:
    """In hertz, of the sines, cosines and remainders in a formula of t, over its first hundred steps.

    The median leaves out jumps and poles. A remainder counts half, since two steps a cycle can play a square wave.
    """
    times, highest = np.arange(1, 101)[:, None] * dt, 0.0
    for node in ast.walk(_parse(text)):
        match node:
            case ast.Call(ast.Name(id="sin" | "cos" | "tan"), [angle]):
                phase, cycle = angle, ast.Constant(np.pi)
            case ast.BinOp(phase, ast.Mod(), cycle):
                pass
            case _:
                continue
        with np.errstate(all="ignore"):
            cycles = _value(phase, {"t": times}, 0) / (2 * _value(cycle, {"t": times}, 0))
            if len(changes := np.nan_to_num(np.abs(np.diff(cycles, axis=0)), posinf=0)):
                highest = max(highest, float(np.median(changes, axis=0).max() / dt))
    return highest


@functools.lru_cache(maxsize=256)
def _parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InvalidValue("", f"is longer than {MAX_LENGTH:,} characters")
    try:
        return ast.parse(text.strip().lower().replace("^", "**").replace("−", "-"), "<formula>", "eval").body
    except SyntaxError, ValueError, RecursionError, MemoryError:
        raise InvalidValue(
            "", "cannot be read; check the brackets, and write every product with *, as in 2*x"
        ) from None


def _value(node: ast.expr, variables: Mapping[str, np.ndarray], depth: int) -> np.ndarray:
    if depth > MAX_DEPTH:
        raise InvalidValue("", f"is nested more than {MAX_DEPTH} deep")

    def values_of(parts: Sequence[ast.expr]) -> list[np.ndarray]:
        values, width = [], 0
        for part in parts:
            values.append(_value(part, variables, depth + 1))
            if (width := width + values[-1].shape[1]) > 3 * MAX_DIMENSIONS:
                raise InvalidValue("", f"holds more than {3 * MAX_DIMENSIONS:,} values at once")
        return values

    def apply(function: _Function, *parts: ast.expr) -> np.ndarray:
        values = values_of(parts)
        if len(sizes := {value.shape[1] for value in values} - {1}) > 1:
            raise InvalidValue("", f"combines {min(sizes)} dimensions with {max(sizes)}")
        return np.asarray(function(*values), float)

    match node:
        case ast.Constant(value=int() | float() as number):
            return np.array([[float(min(number, 1e308))]])
        case ast.Name(id=name) if name in variables or name in _CONSTANTS:
            return np.array(variables.get(name, _CONSTANTS.get(name)), copy=None, ndmin=2)
        case ast.Name(id="y" | "z" as name) if "x" in variables:
            remedy = "the dimensions of the source are x[0], x[1] and so on, if it has more than one"
            raise InvalidValue("", f"'{name}' means nothing here; {remedy}")
        case ast.Name(id=name):
            raise InvalidValue("", f"'{name}' means nothing here; {suggest(name, [*_terms(variables), *_CONSTANTS])}")
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return apply(_OPERATORS[type(op)], left, right)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return apply(_OPERATORS[type(op)], operand)
        case ast.BoolOp(op, parts):
            return apply(lambda *values: functools.reduce(_OPERATORS[type(op)], values), *parts)
        case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
            return apply(functools.partial(_chain, ops), left, *others)
        case ast.IfExp(test, body, orelse):
            return apply(np.where, test, body, orelse)
        case ast.Call(ast.Name(id=name), args, []):
            if name not in FUNCTIONS:
                raise InvalidValue("", f"'{name}' is not a known function; {suggest(name, FUNCTIONS)}")
            function, count = FUNCTIONS[name]
            if len(args) != count:
                raise InvalidValue("", f"{name} takes {count} value{'s' * (count > 1)}, not {len(args)}")
            return apply(function, *args)
        case ast.Subscript(ast.Name(id=name) as whole, ast.Constant(value=int() as index)):
            value = _value(whole, variables, depth + 1)
            if index >= (size := value.shape[1]):
                raise InvalidValue(
                    "", f"{name} has {size} dimension{'s' * (size > 1)}, so the last is {name}[{size - 1}]"
                )
            return value[:, int(index) : index + 1]
        case ast.List(parts) | ast.Tuple(parts) if parts:
            values = values_of(parts)
            if sum(value.shape[1] for value in values) > MAX_DIMENSIONS:
                raise InvalidValue("", f"gives more than {MAX_DIMENSIONS:,} values")
            points = max(map(len, values))
            return np.hstack([np.broadcast_to(value, (points, value.shape[1])) for value in values])
    raise InvalidValue("", "may hold only numbers, + - * / ** %, comparisons, functions such as sin, and x[0]")


def _terms(variables: Mapping[str, np.ndarray]) -> list[str]:
    sizes = {name: np.atleast_2d(values).shape[1] for name, values in variables.items()}
    return [f"{name}[{place}]" if size > 1 else name for name, size in sizes.items() for place in range(min(size, 4))]


def _chain(ops: list[ast.cmpop], *values: np.ndarray) -> np.ndarray:
    pairs = zip(ops, values, values[1:], strict=False)
    return functools.reduce(np.logical_and, (_OPERATORS[type(op)](left, right) for op, left, right in pairs))
