"""Numbers as people type them, whatever their system's language."""

import re

from simgui.equations.quantities import unit_of
from simgui.equations.units import Quantity
from simgui.errors import InvalidValue
from simgui.wording import split_at_commas

_MOST_TYPED_DIGITS = 9
NEGLIGIBLE = 1e-6
_QUANTITY = re.compile(r"([-+−≈ ]*[\d.,]++(?:[eE][-+−]?\d+)?+)[\s*]*+([^\W\d].*)")


def parse_number(text: str) -> float:
    """Both 0.5 and 0,5 are a half."""
    typed = text.strip().lstrip("≈ ").replace("−", "-").replace("∞", "inf")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", typed):
        whole, decimal = typed.replace(",", ""), typed.replace(",", ".")
        raise InvalidValue("", f"could mean {whole} or {decimal}; type one of those")
    try:
        return float(typed.replace(",", "."))
    except ValueError:
        raise InvalidValue("", f"should be a number, such as 0.5, not '{text[:40]}'") from None


def parse_quantity(text: str, unit: str, bare: str) -> float:
    """Text such as "-65 mV", as a number of `unit`. Without a unit of its own it is a number of `bare`."""
    found = _QUANTITY.fullmatch(text.strip())
    if not unit or not (wanted := unit_of(unit)) or not (found or bare != unit):
        return parse_number(text)
    number, symbol = (found[1], found[2]) if found else (text, bare)
    if (given := unit_of(symbol)) is None or given.dimension != wanted.dimension:
        raise InvalidValue("", f"should be in {bare} or a unit like it, not in '{symbol[:40]}'")
    return float(f"{parse_number(number) * given.value / wanted.value:.15g}")


def prefixed(value: float, unit: str) -> tuple[float, str]:
    """A value in an SI unit as people would write it, such as (-65.0, "mV")."""
    if (own := unit_of(unit)) is None or own.value != 1:
        return value, unit
    number, name = Quantity(value, own.dimension).prefixed()
    return (number, unit) if name == str(own.dimension) else (number, name.replace("u", "µ").replace("ohm", "Ω"))


def parse_numbers(text: str) -> tuple[float, ...]:
    """Numbers separated by spaces, semicolons or commas. A lone comma between digits is a decimal point."""
    words = [word.strip(",") for word in re.split(r"[\s;]+", text.strip().strip("[]()"))]
    return tuple(parse_number(part) for word in words for part in split_at_commas(word) if part)


def number_text(value: float) -> str:
    """Exact to twelve digits, without the noise of binary fractions."""
    return str(value) if isinstance(value, int) else f"{value + 0.0:.12g}"


def live_text(value: float, negligible: float = NEGLIGIBLE) -> str:
    """A whole number, or one that was typed, stays exact. One that was worked out is cut to what can be read."""
    exact, size = number_text(value), abs(value)
    digits = _MOST_TYPED_DIGITS if size >= NEGLIGIBLE else 4  # or a dying trace would now and then pass for typed
    if value.is_integer() or float(exact) == float(f"{value:.{digits}g}"):
        return exact
    if size < negligible:
        return "≈ 0"
    if NEGLIGIBLE <= size < 1e-4:
        return f"{value:.8f}".rstrip("0")
    return f"{value:.0f}" if 1e5 - 0.5 <= size < 1e12 else f"{value:.5g}"


def short_text(value: float) -> str:
    """At most five characters or so, for a canvas."""
    size = abs(value)
    if size >= 1e4:
        return f"{value:.0e}".replace("e+0", "e").replace("e+", "e").replace("-", "−")
    text = f"{value:.{2 if size < 10 else 1 if size < 100 else 0}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text.replace("-", "−")
