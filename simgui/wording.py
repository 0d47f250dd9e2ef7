"""Words that the window and the command line share."""


def counted(count: int, noun: str) -> str:
    plural = "stimuli" if noun == "stimulus" else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def split_at_commas(word: str) -> list[str]:
    """A typed word that may be several numbers. A lone comma is a decimal one, unless there is also a point."""
    return word.split(",") if "." in word or word.count(",") > 1 else [word]


_PREFIXES = {
    "V": {"µV": 1e-6, "mV": 1e-3, "V": 1.0},
    "A": {"pA": 1e-12, "nA": 1e-9, "µA": 1e-6, "mA": 1e-3, "A": 1.0},
    "S": {"pS": 1e-12, "nS": 1e-9, "µS": 1e-6, "mS": 1e-3, "S": 1.0},
    "F": {"pF": 1e-12, "nF": 1e-9, "µF": 1e-6, "F": 1.0},
}


def prefix_for(symbol: str, reach: float) -> tuple[str, float]:
    """For an electrical unit such as "V", the prefixed one that suits values up to `reach`, and its size."""
    units = list(_PREFIXES.get(symbol, {symbol: 1.0}).items())
    return next((unit for unit in reversed(units) if unit[1] <= abs(reach) * (1 + 1e-9)), units[0])
