"""Reads equations, assignments and expressions into a small syntax tree that knows its place in the text."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from simgui.errors import InvalidValue
from simgui.expressions import MAX_DEPTH, MAX_LENGTH

MAX_TEXT = 20_000
MAX_STATEMENTS = 200

NAME = r"[A-Za-z][A-Za-z0-9_]{0,63}"
_HEAD = rf"(?:d(?P<rate>{NAME})\s*/\s*dt\s*=|(?P<defined>{NAME})\s*=(?!=)|(?P<stored>{NAME})[ ]*(?=:|\n|$))"
_NEXT_HEAD = re.compile(
    rf"\n[ ]*(?:d{NAME}[ ]*/[ ]*dt|{NAME})[ ]*=(?!=)|(?<=[\w)])(?<!and)(?<! or)[ ]*\n[ ]*{NAME}[ ]*:"
)
_FLAGS = re.compile(r"(?<=[\w)])[ ]*\(([A-Za-z][A-Za-z ,-]*)\)[ ]*$")
_ASSIGNMENT = re.compile(rf"\s*({NAME})\s*([-+*/]?=)(?!=)")
_LOOKALIKES = str.maketrans("−µμ×·\t\r\u00a0\\", "-uu**    ")
_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.USub: "neg",
    ast.Not: "not",
    ast.And: "and",
    ast.Or: "or",
}


class EquationError(InvalidValue):
    """A mistake in typed text. `field` says in which text, and `problem` is the reason without the place.

    `line` and `column` count from 1, and `length` is how many characters are at fault.
    """

    def __init__(self, field: str, problem: str, line: int = 1, column: int = 1, length: int = 1) -> None:
        super().__init__(field, f"line {line}, column {column}: {problem}")
        self.problem, self.line, self.column, self.length = problem, line, column, length
        self.args = field, problem, line, column, length

    def within(self, parent: str) -> EquationError:
        return EquationError(super().within(parent).field, *self.args[1:])


@dataclass(frozen=True)
class Place:
    """The characters from `start` to `end` of the `text` of a field."""

    field: str
    text: str
    start: int
    end: int

    def error(self, problem: str) -> EquationError:
        line, column = self.text.count("\n", 0, self.start) + 1, self.start - self.text.rfind("\n", 0, self.start)
        return EquationError(self.field, problem, line, column, max(self.end - self.start, 1))

    def at(self, start: int, end: int) -> Place:
        return Place(self.field, self.text, start, end)

    def __str__(self) -> str:
        return self.text[self.start : self.end]


@dataclass(frozen=True)
class Expression:
    """`op` is "number", "name" or "call", each with a `value`, or else an operator on `args`.

    The operators are + - * / // % ** < <= > >= == != and or, which take two, and neg and not, which take one.
    """

    op: str
    args: tuple[Expression, ...]
    value: float | str
    place: Place

    def walk(self) -> Iterator[Expression]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def names(self) -> list[str]:
        return [str(each.value) for each in self.walk() if each.op == "name"]


@dataclass(frozen=True)
class Statement:
    """One equation: `dv/dt = … : volt` is differential, `I = … : amp` a subexpression and `drive : amp` a parameter."""

    kind: Literal["differential", "subexpression", "parameter"]
    name: str
    expression: Expression | None
    unit: Expression
    flags: tuple[str, ...]
    place: Place
    """That of its name."""
    comment: str = ""


@dataclass(frozen=True)
class Assignment:
    """One line of a reset, `on_pre` or `on_post`. `op` is one of = += -= *= /=."""

    name: str
    op: str
    expression: Expression
    place: Place


def parse_expression(text: str, field: str = "") -> Expression:
    return _expression(*_prepared(text, field))


def parse_equations(text: str) -> tuple[Statement, ...]:
    """An equation may run over several lines. It ends with the line that has its colon and unit."""
    code, whole = _prepared(text, "equations")
    statements: list[Statement] = []
    at = 0
    while (at := len(code) - len(code[at:].lstrip())) < len(code):
        if not (head := re.compile(_HEAD).match(code, at)):
            forms = "dv/dt = … : volt, I = … : amp, or drive : amp"
            raise whole.at(at, _line_end(code, at)).error(f"this is not an equation; write it as {forms}")
        group = str(head.lastgroup)
        colon, following = code.find(":", head.end()), _NEXT_HEAD.search(code, head.end())
        if colon < 0 or (following and following.start() < colon) or (group == "stored" and colon != head.end()):
            raise whole.at(at, _line_end(code, at)).error(
                "its unit is missing; end it with ': volt', or ': 1' for none"
            )
        at = _line_end(code, colon)
        flags = _FLAGS.search(code, colon, at)
        statement = Statement(
            "differential" if group == "rate" else "subexpression" if group == "defined" else "parameter",
            head[group],
            None if group == "stored" else _expression(code, whole.at(head.end(), colon)),
            _expression(code, whole.at(colon + 1, flags.start() if flags else at)),
            tuple(" ".join(flag.split()) for flag in flags[1].split(",")) if flags else (),
            whole.at(*head.span(group)),
            text[colon:at].partition("#")[2].strip(),
        )
        _append(statements, statement)
    return tuple(statements)


def parse_assignments(text: str, field: str) -> tuple[Assignment, ...]:
    """New lines and semicolons part them, except within brackets."""
    code, whole = _prepared(text, field)
    assignments: list[Assignment] = []
    start = depth = 0
    for mark in re.finditer(r"[()\n;]|\Z", code):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] in ("(", ")") or (depth > 0 and mark[0]):
            continue
        if piece := code[start : mark.start()].lstrip():
            if not (head := _ASSIGNMENT.match(code, start, mark.start())):
                place = whole.at(mark.start() - len(piece), mark.start())
                raise place.error("this is not an assignment; write it as v = … or v += …")
            value = _expression(code, whole.at(head.end(), mark.start()))
            _append(assignments, Assignment(head[1], head[2], value, whole.at(*head.span(1))))
        start = mark.end()
    return tuple(assignments)


def _append[Kind: (Statement, Assignment)](statements: list[Kind], statement: Kind) -> None:
    if len(statements) == MAX_STATEMENTS:
        raise statement.place.error(f"there are more than {MAX_STATEMENTS} statements")
    statements.append(statement)


def _line_end(code: str, at: int) -> int:
    return (code + "\n").index("\n", at)


def _prepared(text: str, field: str) -> tuple[str, Place]:
    """The text with blanks for its comments, so that every character keeps its place."""
    whole = Place(field, text, 0, len(text))
    if len(text) > MAX_TEXT:
        raise whole.at(0, 1).error(f"the text is longer than {MAX_TEXT:,} characters")
    code = re.sub(r"#[^\n]*", lambda comment: " " * len(comment[0]), text).translate(_LOOKALIKES)
    if odd := re.search(r"[^\w\n +\-*/%<>=!().,:;]", code, re.ASCII):
        remedy = "; write a power as x**2" if odd[0] in "^²³" else ""
        raise whole.at(*odd.span()).error(f"{odd[0]!r} cannot be used here{remedy}")
    return code, whole


def _expression(code: str, place: Place) -> Expression:
    source = code[place.start : place.end].replace("\n", " ").lstrip()
    offset, source = place.end - len(source), source.rstrip()
    place = place.at(offset, offset + len(source))
    if not source:
        raise place.error("something is missing here")
    if len(source) > MAX_LENGTH:
        raise place.error(f"this is longer than {MAX_LENGTH:,} characters; split it into subexpressions")
    try:
        tree = ast.parse(source, "<formula>", "eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        at = offset + min((getattr(error, "offset", 1) or len(source)), len(source)) - 1
        problem = "this cannot be read; check the brackets, and write every product with *, as in 2*ms"
        raise place.at(at, at + 1).error(problem) from None
    return _converted(tree, place, 0)


def _converted(node: ast.expr, whole: Place, depth: int) -> Expression:
    place = whole.at(whole.start + node.col_offset, whole.start + (node.end_col_offset or 0))
    if depth > MAX_DEPTH:
        raise place.error(f"this is nested more than {MAX_DEPTH} deep")

    def made(op: str, *parts: ast.expr, value: float | str = "") -> Expression:
        return Expression(op, tuple(_converted(part, whole, depth + 1) for part in parts), value, place)

    match node:
        case ast.Constant(value=int() | float() as number):
            return made("number", value=float(min(number, 1e308)))
        case ast.Name(id=name):
            return made("name", value=name)
        case ast.UnaryOp(ast.UAdd(), operand):
            return _converted(operand, whole, depth + 1)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return made(_OPERATORS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if type(op) in _OPERATORS:
            return made(_OPERATORS[type(op)], left, right)
        case ast.Compare(ops=[_, _, *_]):
            raise place.error("compare two things at a time, as in a < b and b < c")
        case ast.BoolOp(op, [*others, last]):
            first = others[0] if len(others) == 1 else ast.copy_location(ast.BoolOp(op, others), node)
            return made(_OPERATORS[type(op)], first, last)
        case ast.Call(ast.Name(id=name), args, []):
            return made("call", *args, value=name)
    raise place.error("only numbers, names, + - * / ** %, comparisons and functions such as exp can be used")
