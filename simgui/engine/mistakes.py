"""Turns the compiler's long report on a user's own rule into a few lines."""

import dis
import linecache
import re
from collections.abc import Iterator
from types import FunctionType

from simgui.errors import SimguiError
from simgui.numba_internals import WRONG_STATE

_CAUSES = {
    r"(?:Field|Unknown attribute) '(\w+)'[^\n]*Record": "`p` has no setting or constant '{}'",
    r"name '(\w+)' is not defined": "'{}' is not defined",
    r"Untyped global name '(\w+)'": "'{}' cannot be compiled",
    r"Unknown attribute '(\w+)'": "there is no attribute '{}'",
    rf"({WRONG_STATE}[^\n]*)": "{}",
    r"(missing a required argument[^\n]*|too many positional arguments)": "its parameters do not fit: {}",
    r"(failed to unpack[^\n]*|wrong tuple length[^\n]*)": "it returns or unpacks the wrong number of values ({})",
    r"No implementation of function Function\(<(?:built-in )?function (\w+)": "'{}' does not take such values",
}
_USUAL = "it uses something that cannot be compiled, or returns the wrong kind of value"


def explain(kernel: FunctionType | object, report: str) -> SimguiError | None:
    """The error to show, or None if the kernel calls no function from outside this package."""
    if not (suspects := list(_foreign_functions(kernel))):
        return None
    found = ((re.search(pattern, report), cause) for pattern, cause in _CAUSES.items())
    cause = next((cause.format(*match.groups()) for match, cause in found if match), _USUAL)
    places = [(suspect, line) for suspect in suspects for line in _lines_named(suspect, report)]
    places = places or [(suspect, line) for suspect in suspects for line in _lines_using(suspect, cause)]
    function, line = places[0] if places else (suspects[0], suspects[0].__code__.co_firstlineno)
    file = function.__code__.co_filename
    lines = (
        f"{function.__qualname__.rpartition('<locals>.')[2]} cannot run: {cause}.",
        f"  {file}, line {line}: {linecache.getline(file, line).strip()}".rstrip(": "),
        "  A rule may use arithmetic, the math module, its arguments and plain functions of the same sort.",
    )
    return SimguiError("\n".join(lines))


def _foreign_functions(function: object) -> Iterator[FunctionType]:
    if isinstance(function, FunctionType):
        if not (function.__module__ or "").startswith("simgui."):
            yield function
        for cell in function.__closure__ or ():
            if cell.cell_contents is not function:
                yield from _foreign_functions(cell.cell_contents)


def _lines_named(function: FunctionType, report: str) -> list[int]:
    """Those of this function that the report points at, innermost first."""
    code = function.__code__
    name, own = re.escape(re.split(r"[\\/]", code.co_filename)[-1]), {line for *_, line in code.co_lines()}
    return [line for line in map(int, re.findall(rf'{name}", line (\d+)', report)) if line in own]


def _lines_using(function: FunctionType, cause: str) -> list[int]:
    """Those of this function that use a name which the cause quotes."""
    using = (
        each for each in dis.get_instructions(function) if isinstance(each.argval, str) and f"'{each.argval}'" in cause
    )
    return [each.positions.lineno for each in using if each.positions and each.positions.lineno]
