"""The algebra of checked expressions. Equal terms are one object, so each is worked out once however often it is used.

Nothing here recurses, because subexpressions that are put into one another can nest very deeply.
"""

import functools
import threading
import weakref
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simgui import expressions

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
LOGICAL = ("and", "or", "not")
DRAWS = ("rand", "randn")
_VARYING = ("variable", *DRAWS)

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: function for name, (function, _) in expressions.FUNCTIONS.items()},
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
    "neg": np.negative,
    "//": np.floor_divide,
    "%": np.mod,
    "and": np.logical_and,
    "or": np.logical_or,
    "not": np.logical_not,
    **dict(
        zip(COMPARISONS, (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal), strict=True)
    ),
    "expm1": np.expm1,
    "log1p": np.log1p,
    "int": np.trunc,
    "flushed": np.positive,
    "exprel": lambda x: np.where(x == 0, 1.0, np.expm1(x) / x),
}


class Term:
    """A leaf is a "number", a "constant" or "variable" with a name, or a draw with a serial number, as its `value`.

    Any other `op` is one of `OPERATIONS` on `args`, or a "call" of the NumPy function in `value`, which only
    constants may go into. A term is `fixed` if it stays the same during a run.
    """

    __slots__ = ("__weakref__", "args", "fixed", "op", "value")
    op: str
    args: tuple[Term, ...]
    value: Any
    fixed: bool

    def __new__(cls, op: str, args: tuple[Term, ...] = (), value: Any = None) -> Term:
        with _lock:
            if (term := _known.get(key := (op, args, value))) is None:
                term = _known[key] = super().__new__(cls)
                term.op, term.args, term.value = key
                term.fixed = op not in _VARYING and all(arg.fixed for arg in args)
            return term

    def __add__(self, other: Term | float) -> Term:
        return apply("+", self, other)

    def __sub__(self, other: Term | float) -> Term:
        return apply("-", self, other)

    def __mul__(self, other: Term | float) -> Term:
        return apply("*", self, other)

    def __truediv__(self, other: Term | float) -> Term:
        return apply("/", self, other)

    def __neg__(self) -> Term:
        return self * -1.0

    def __and__(self, other: Term) -> Term:
        return apply("and", self, other)

    def __or__(self, other: Term) -> Term:
        return apply("or", self, other)

    def __invert__(self) -> Term:
        return apply("not", self)


_known: weakref.WeakValueDictionary[object, Term] = weakref.WeakValueDictionary()
_lock = threading.RLock()
Terms = dict[str, Term]


def number(value: float) -> Term:
    return Term("number", value=float(value) + 0.0)


def variable(name: str) -> Term:
    return Term("variable", value=name)


def constant(name: str) -> Term:
    return Term("constant", value=name)


ZERO, UNITY, DT = number(0), number(1), constant("dt")


def where(condition: Term, chosen: Term | float, otherwise: Term | float) -> Term:
    return apply("where", condition, chosen, otherwise)


def total(terms: Iterable[Term]) -> Term:
    return functools.reduce(Term.__add__, terms, ZERO)


def apply(op: str, *given: Term | float) -> Term:
    """The operation, simplified. Fixed factors and summands are gathered, so that a kernel gets each as one number."""
    args = tuple(each if isinstance(each, Term) else number(each) for each in given)
    if all(arg.op == "number" for arg in args):
        with np.errstate(all="ignore"):
            return number(OPERATIONS[op](*(np.float64(arg.value) for arg in args)))
    first, last = args[0], args[-1]
    match op:
        case "neg":
            return -first
        case "-":
            return first + -last
        case "+":
            return _gathered("+", ZERO, first, last)
        case "*":
            return ZERO if ZERO in args else _gathered("*", UNITY, first, last)
        case "/" if first is ZERO or (last.fixed and not first.fixed):
            return first * (UNITY / last)
        case "**" if last.op == "number" and last.value in range(-8, 9):
            power = abs(int(last.value))
            half = apply("**", first, power // 2) if power > 1 else UNITY
            whole = half * half * (first if power % 2 else UNITY)
            return whole if last.value >= 0 else UNITY / whole
        case "where" if first.op == "number" or args[1] is last:
            return args[1] if first.value else last
        case "and" | "or" if first.op == "number" or last.op == "number":
            known, other = (first, last) if first.op == "number" else (last, first)
            return truth(other if bool(known.value) == (op == "and") else known)
    return Term(op, args)


def truth(term: Term) -> Term:
    return term if term.op in COMPARISONS + LOGICAL else apply("!=", term, ZERO)


def _gathered(op: str, neutral: Term, first: Term, last: Term) -> Term:
    if neutral in (first, last):
        return last if first is neutral else first
    if first.fixed and last.fixed:
        return Term(op, (first, last))

    def parts(term: Term) -> tuple[Term, Term]:
        gathers = term.op == op and term.args[0].fixed
        return (term, neutral) if term.fixed else (term.args[0], term.args[1]) if gathers else (neutral, term)

    (a, x), (b, y) = parts(first), parts(last)
    fixed, varying = apply(op, a, b), y if x is neutral else x if y is neutral else Term(op, (x, y))
    return varying if fixed is neutral else Term(op, (fixed, varying))


def ordered(roots: Iterable[Term], is_leaf: Callable[[Term], bool] = lambda term: False) -> list[Term]:
    """All the terms in these, each after its arguments."""
    done: dict[Term, None] = {}
    stack = list(roots)[::-1]
    while stack:
        term = stack[-1]
        if term not in done and not is_leaf(term) and (waiting := [arg for arg in term.args if arg not in done]):
            stack += waiting[::-1]
        else:
            done[stack.pop()] = None
    return list(done)


def names_in(*terms: Term) -> list[str]:
    """Those of the variables that they use."""
    return [term.value for term in ordered(terms) if term.op == "variable"]


def draws_in(*terms: Term) -> list[Term]:
    return [term for term in ordered(terms) if term.op in DRAWS]


def replaced(terms: Terms, replacements: Mapping[Term, Term]) -> Terms:
    """The terms with others in place of some of their parts, all at once."""
    new = dict(replacements)
    for term in ordered(terms.values(), replacements.__contains__):
        if term not in new:
            args = tuple(new[arg] for arg in term.args)
            new[term] = (
                term if args == term.args else Term("call", args, term.value) if term.value else apply(term.op, *args)
            )
    return {name: new[term] for name, term in terms.items()}


def substituted(terms: Terms, values: Terms) -> Terms:
    """The terms with `values` in place of the variables of those names."""
    return replaced(terms, {variable(name): value for name, value in values.items()})


def in_sequence(*steps: Terms) -> Terms:
    """The one simultaneous assignment that does what these do one after another."""
    result: Terms = {}
    for step in steps:
        result |= substituted(step, result)
    return result


def linear_form(term: Term, names: Collection[str], loosely: bool = False) -> Terms | None:
    """The coefficient of each of these variables, and under "" the rest. None if the term is not linear in them.

    `loosely` counts what they do inside a function or a denominator as a part of the coefficients.
    """
    forms: dict[Term, Terms] = {}
    for each in ordered([term]):
        parts = [forms[arg] for arg in each.args]
        free = [part.keys() == {""} for part in parts]
        if each.op == "variable" and each.value in names:
            forms[each] = {each.value: UNITY, "": ZERO}
        elif all(free) or (loosely and each.op not in ("+", "*") and (each.op != "/" or free[0])):
            forms[each] = {"": each}
        elif each.op == "+":
            forms[each] = {name: parts[0].get(name, ZERO) + parts[1].get(name, ZERO) for name in parts[0] | parts[1]}
        elif (each.op == "*" and any(free)) or (each.op == "/" and (free[1] or loosely)):
            linear, factor = (parts[0], each.args[1]) if not free[0] else (parts[1], each.args[0])
            forms[each] = {name: apply(each.op, own, factor) for name, own in linear.items()}
        else:
            return None
    return forms[term]


def evaluate(
    terms: Iterable[Term], values: Mapping[str, ArrayLike], draw: Callable[[str], np.ndarray] | None = None
) -> list[np.ndarray]:
    """With NumPy. `values` has numbers or arrays for the constants and variables. Without `draw`, draws are average."""
    terms, known = list(terms), dict[Term, np.ndarray]()
    with np.errstate(all="ignore"):
        for term in ordered(terms):
            value: ArrayLike
            if term.op in DRAWS:
                value = draw(term.op) if draw else 0.5 * (term.op == "rand")
            elif not term.args:
                value = term.value if term.op == "number" else values[term.value]
            else:
                value = (term.value or OPERATIONS[term.op])(*(known[arg] for arg in term.args))
            known[term] = np.asarray(value, float)
    return [known[term] for term in terms]
