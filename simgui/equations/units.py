"""Physical dimensions, and the units that text may name. All values are in SI units."""

import math
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Dimension:
    """The powers of metre, kilogram, second, amp, kelvin and mole."""

    powers: tuple[float, ...] = (0.0,) * 6

    def __mul__(self, other: Dimension) -> Dimension:
        return Dimension(tuple(round(a + b, 6) for a, b in zip(self.powers, other.powers, strict=True)))

    def __truediv__(self, other: Dimension) -> Dimension:
        return self * other**-1

    def __pow__(self, power: float) -> Dimension:
        return Dimension(tuple(round(each * power, 6) for each in self.powers))

    def __str__(self) -> str:
        """As it is typed, such as "volt/second". A plain number is "1"."""
        return _spelled(self, symbols=False)

    @property
    def symbol(self) -> str:
        """Such as "V/s". Empty for a plain number."""
        return "" if self == ONE else _spelled(self, symbols=True)


class Quantity(NamedTuple):
    """A `value` in SI units."""

    value: float
    dimension: Dimension

    def prefixed(self) -> tuple[float, str]:
        """The number and the unit in which people would type it, such as (10.0, "nS"). A plain number has no unit."""
        name = str(self.dimension)
        if name not in _SHORT or not math.isfinite(self.value):
            return self.value, "" if self.dimension == ONE else name
        units = sorted(_SHORT[name].split(), key=lambda unit: UNITS[unit].value)
        fitting = [unit for unit in units if UNITS[unit].value <= abs(self.value) * (1 + 1e-9)]
        unit = fitting[-1] if fitting else units[0] if self.value else _SHORT[name].split()[0]
        return float(f"{self.value / UNITS[unit].value:.15g}"), unit

    def __str__(self) -> str:
        """Text that reads back as this quantity, such as "10*nS"."""
        number, unit = self.prefixed()
        return repr(number).removesuffix(".0") + (f"*{unit}" if unit else "")


ONE = Dimension()
METRE, KILOGRAM, SECOND, AMP, KELVIN, MOLE = (Dimension(tuple(float(i == k) for i in range(6))) for k in range(6))
_JOULE = KILOGRAM * METRE**2 / SECOND**2
VOLT = _JOULE / AMP / SECOND
_NAMED = {
    "volt": ("V", VOLT),
    "amp": ("A", AMP),
    "siemens": ("S", AMP / VOLT),
    "farad": ("F", AMP * SECOND / VOLT),
    "ohm": ("Ω", VOLT / AMP),
    "second": ("s", SECOND),
    "hertz": ("Hz", SECOND**-1),
    "mmolar": ("mM", MOLE / METRE**3),
    "metre": ("m", METRE),
    "coulomb": ("C", AMP * SECOND),
    "kelvin": ("K", KELVIN),
    "mole": ("mol", MOLE),
    "kilogram": ("kg", KILOGRAM),
    "joule": ("J", _JOULE),
    "watt": ("W", _JOULE / SECOND),
    "newton": ("N", _JOULE / METRE),
    "pascal": ("Pa", _JOULE / METRE**3),
}
_PREFIXES = {"f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "c": 1e-2, "": 1.0, "k": 1e3, "M": 1e6, "G": 1e9}
_SHORT = {
    "volt": "mV uV volt",
    "amp": "pA nA uA mA amp",
    "siemens": "nS pS uS mS siemens",
    "farad": "pF nF uF farad",
    "ohm": "Mohm ohm kohm Gohm",
    "second": "ms us second",
    "hertz": "Hz kHz",
    "mmolar": "mM uM nM",
    "metre": "um mm metre",
}
"""The usual units of each dimension. Zero is given in the first."""


def _units() -> dict[str, Quantity]:
    whole = {name: Quantity(1.0, own) for name, (_, own) in _NAMED.items() if name not in ("mmolar", "kilogram")}
    whole |= {"molar": Quantity(1e3, MOLE / METRE**3), "gram": Quantity(1e-3, KILOGRAM)}
    whole |= {"litre": Quantity(1e-3, METRE**3), "liter": Quantity(1e-3, METRE**3)}
    whole |= {"meter": whole["metre"], "ampere": whole["amp"], "mol": whole["mole"], "Hz": whole["hertz"]}
    # Alone, a letter such as V or m is far more often a variable that was never defined.
    letters = {_NAMED[name][0]: whole[name] for name in ("volt", "amp", "siemens", "farad", "second", "metre")}
    units = {
        prefix + name: Quantity(scale * unit.value, unit.dimension)
        for name, unit in (whole | letters | {"M": whole["molar"]}).items()
        for prefix, scale in _PREFIXES.items()
        if len(name) > 1 or prefix in ("p", "n", "u", "m") or prefix + name == "cm"
    }
    lengths = {name: unit.value for name, unit in units.items() if unit.dimension == METRE}
    units |= {f"{name}{n}": Quantity(value**n, METRE**n) for name, value in lengths.items() for n in (2, 3)}
    return units | {"kilogram": Quantity(1.0, KILOGRAM), "radian": Quantity(1.0, ONE)}


UNITS = _units()
SYMBOLS = {symbol: Quantity(1.0, own) for symbol, own in _NAMED.values()}
PHYSICAL_CONSTANTS = {
    "pi": Quantity(math.pi, ONE),
    "e": Quantity(math.e, ONE),
    "inf": Quantity(math.inf, ONE),
    "faraday_constant": Quantity(96485.33212, AMP * SECOND / MOLE),
    "gas_constant": Quantity(8.314462618, _JOULE / MOLE / KELVIN),
    "zero_celsius": Quantity(273.15, KELVIN),
}


def _spelled(dimension: Dimension, symbols: bool) -> str:
    if dimension == ONE:
        return "1"
    named = {own: symbol if symbols else name for name, (symbol, own) in _NAMED.items()}
    second, metre, volt = named[SECOND], named[METRE], named[VOLT]
    endings = {"": ONE, f"/{second}": SECOND**-1, f"/{metre}**2": METRE**-2, f"*{second}": SECOND, "**2": None}
    endings |= {f"/{volt}": VOLT**-1, f"/{metre}": METRE**-1, f"/{second}**0.5": SECOND**-0.5}
    for ending, factor in endings.items():
        for own, name in named.items():
            if own * (factor or own) == dimension:
                return name + ending
    if inverse := named.get(dimension**-1):
        return f"{inverse}**-1"
    bases = zip((METRE, KILOGRAM, SECOND, AMP, KELVIN, MOLE), dimension.powers, strict=True)
    return "*".join(named[base] + f"**{power:g}" * (power != 1) for base, power in bases if power)
