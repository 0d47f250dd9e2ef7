"""Typed equations as LaTeX. It is written from the syntax tree, so the user's text is never read as a command."""

import re
from collections.abc import Container
from typing import Any

from simgui.equations.syntax import Assignment, Expression
from simgui.equations.units import UNITS

_GREEK = re.compile(
    "alpha|beta|[gG]amma|[dD]elta|epsilon|zeta|eta|[tT]heta|kappa|[lL]ambda|mu|nu|xi|pi|rho|[sS]igma|tau|[pP]hi|chi"
    "|[pP]si|[oO]mega"
)
_OR, _AND, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(7)
_INFIX = {
    "or": (r"\text{ or }", _OR),
    "and": (r"\text{ and }", _AND),
    **{op: (sign, _COMPARISON) for op, sign in {"<": "<", ">": ">", "==": "="}.items()},
    **{op: (sign, _COMPARISON) for op, sign in {"<=": r"\leq", ">=": r"\geq", "!=": r"\neq"}.items()},
    "+": ("+", _SUM),
    "-": ("-", _SUM),
    "%": (r"\text{ mod }", _PRODUCT),
}
_HEADINGS = {
    "threshold": "fires if",
    "reset": "then",
    "refractory": "refractory:",
    "output": "output:",
    "on_pre": "pre:",
    "on_post": "post:",
}


def formulas(model: Any, *, brief: bool = False) -> list[str]:
    """One for each equation and assignment. In `brief`, only the differential equations, if there are any."""
    system = model.system
    writer = _Writer({*system.dimensions, *model.constants})
    rates, others = list[str](), list[str]()
    for each in system.statements:
        if each.kind == "differential":
            rates.append(rf"\frac{{d{symbol(each.name)}}}{{dt}} = {writer.written(each.expression)}")
        elif each.expression:
            others.append(f"{symbol(each.name)} = {writer.written(each.expression)}")
    for field, heading in _HEADINGS.items():
        typed = getattr(system, field, None) or ()
        for each in [typed] if isinstance(typed, Expression) else typed:
            others.append(rf"\text{{{heading}}}\ \ {writer.statement(each)}")
    return rates if brief and rates else rates + others


def symbol(name: str) -> str:
    """Such as τ with the subscript e for "tau_e", and g with the subscript Na for "gNa"."""
    joined = re.fullmatch(r"([A-Za-z])([A-Z][a-z]?|\d+)", name)
    stem, *subscripts = joined.groups() if joined else name.split("_")
    lower = ",".join(_word(each, upright=True) for each in subscripts if each)
    return _word(stem, upright=len(stem) > 1) + (f"_{{{lower}}}" if lower else "")


def _word(word: str, *, upright: bool) -> str:
    if _GREEK.fullmatch(word) or word == "inf":
        return rf"{{\{word.replace('inf', 'infty')}}}"
    return rf"\mathrm{{{word}}}" if upright else word  # each needless pair of braces slows typesetting


class _Writer:
    def __init__(self, declared: Container[str]) -> None:
        self._declared = declared

    def statement(self, typed: Expression | Assignment) -> str:
        if isinstance(typed, Expression):
            return self.written(typed)
        value = typed.expression
        if typed.op != "=":
            value = Expression(typed.op[0], (Expression("name", (), typed.name, typed.place), value), "", typed.place)
        return rf"{symbol(typed.name)} \leftarrow {self.written(value)}"

    def written(self, expression: Expression, least: int = _OR) -> str:
        """In brackets if it binds less tightly than `least`."""
        text, binding = self._bare(expression)
        return text if binding >= least else rf"\left({text}\right)"

    def _is_unit(self, name: object) -> bool:
        return name in UNITS and name not in self._declared

    def _bare(self, expression: Expression) -> tuple[str, int]:
        args, value, written = expression.args, expression.value, self.written
        match expression.op:
            case "number":
                digits, _, power = f"{value:.12g}".partition("e")
                return (rf"{digits} \times 10^{{{int(power)}}}", _PRODUCT) if power else (digits, _ATOM)
            case "name":
                return rf"\mathrm{{{value}}}" if self._is_unit(value) else symbol(str(value)), _ATOM
            case "neg":
                return f"{{-{written(args[0], _PRODUCT)}}}", _SUM
            case "not":
                return rf"\text{{not }}{written(args[0], _SUM)}", _AND
            case "*":
                first = written(args[0], _SUM if _is_negated(args[0]) else _PRODUCT)
                last = written(args[1], _PRODUCT)
                sign = r"\cdot" if last[0].isdigit() or last.startswith(r"\frac") else r"\,"
                return f"{first} {sign} {last}", _SUM if _is_negated(args[0]) else _PRODUCT
            case "/" if args[1].op == "name" and self._is_unit(args[1].value) and _holds_fraction(args[0]):
                return rf"{written(args[0], _PRODUCT)}\,/\,{written(args[1])}", _SUM  # rather than a tower of them
            case "/":
                return rf"\frac{{{written(args[0])}}}{{{written(args[1])}}}", _PRODUCT
            case "//":
                return rf"\left\lfloor\frac{{{written(args[0])}}}{{{written(args[1])}}}\right\rfloor", _ATOM
            case "**":
                return f"{{{written(args[0], _ATOM)}}}^{{{written(args[1])}}}", _POWER
            case "call" if value == "sqrt":
                return rf"\sqrt{{{written(args[0])}}}", _POWER
            case "call":
                return rf"\mathrm{{{value}}}\left({', '.join(map(written, args))}\right)", _ATOM
        sign, binding = _INFIX[expression.op]
        return f"{written(args[0], binding)} {sign} {written(args[1], binding + 1)}", binding


def _holds_fraction(expression: Expression) -> bool:
    return any(each.op == "/" for each in expression.walk())


def _is_negated(expression: Expression) -> bool:
    """Whether it is a product that begins with a minus, which needs no brackets to stand first in another."""
    return expression.op == "neg" or (expression.op == "*" and _is_negated(expression.args[0]))
