"""Bring the tables of docs/rules.md up to date with the declarations: python scripts/rule_reference.py

Each table stands between two comments that name it.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from simgui import rules
from simgui.spec import trait

PAGE = Path(__file__).resolve().parents[1] / "docs" / "rules.md"


def _row(*cells: str) -> str:
    return "| " + " | ".join(re.sub(r"[|*]", r"\\\g<0>", cell) for cell in cells) + " |"


def _table(headings: list[str], rows: list[tuple[str, ...]]) -> str:
    return "\n".join([_row(*headings), "|" + "---|" * len(headings), *(_row(*row) for row in rows)])


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.default
    text = f"{value:g}".replace("inf", "∞") if isinstance(value, float) else "empty" if value == () else str(value)
    return f"{re.sub(r'^-', '−', text)} {trait(field, 'unit') or ''}".strip()


def _meaning(field: FieldInfo) -> str:
    words = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    return (field.description or "") + (f" One of: {', '.join(map(str, words))}." if words else "")


def _family(kinds: list[Any], base: Any, heading: str) -> str:
    """What each kind does, then the settings that all share, and those that a kind adds or gives another default."""
    summaries, shared = [], base.model_fields
    settings = [("all", f"`{name}`", _default(field), _meaning(field)) for name, field in shared.items()]
    for kind in kinds:
        summaries.append((f"`{kind.__name__}`", getattr(kind, "equation", "") or kind.__doc__.splitlines()[0]))
        own = [
            (f"`{name}`", _default(field), _meaning(field))
            for name, field in kind.model_fields.items()
            if name not in shared or field.default != shared[name].default
        ]
        settings += [("" if place else f"`{kind.__name__}`", *row) for place, row in enumerate(own)]
    return _table(["Name", heading], summaries) + "\n\n" + _table(["Of", "Setting", "Default", "Meaning"], settings)


def _of(family: Any, wanted: Callable[[Any], bool] = lambda _: True) -> list[Any]:
    return [kind for kind in family.kinds.values() if wanted(kind)]


def tables() -> dict[str, str]:
    neurons = rules.NeuronRule
    return {
        "graded neurons": _family(
            _of(neurons, lambda rule: rule.spikes is not True), rules.RateRule, "Next activation"
        ),
        "spiking neurons": _family(_of(neurons, lambda rule: rule.spikes is True), rules.SpikingRule, "What it does"),
        "learning": _family(_of(rules.LearningRule), rules.LearningRule, "Added to the weight"),
        "groups": _family(_of(rules.Role), rules.Role, "What it does"),
    }


def current(page: str) -> str:
    for name, table in tables().items():
        start, end = f"<!-- {name}: written by scripts/rule_reference.py -->", f"<!-- end of {name} -->"
        page = f"{page[: page.index(start)]}{start}\n\n{table}\n\n{page[page.index(end) :]}"
    return page


if __name__ == "__main__":
    PAGE.write_text(current(PAGE.read_text("utf-8")), "utf-8")
    print(PAGE)
