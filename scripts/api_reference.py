"""Write docs/api.md from the docstrings: python scripts/api_reference.py"""

import inspect
import re
import textwrap
from annotationlib import Format
from importlib import import_module
from pathlib import Path

import simgui

PAGE = Path(__file__).resolve().parents[1] / "docs" / "api.md"
HANDLES = {
    "editing.neurons": "Neurons",
    "editing.links": "Links",
    "editing.groups": "Group",
    "editing.projections": "Projection",
    "editing.state": "State",
    "editing.recording": "Trace Spikes",
    "ensembles.groups": "Ensemble",
    "environments.smell.world": "World",
    "environments.smell.creatures": "Creature",
    "gauge.handle": "Gauge",
    "plots.handles": "Plots Plot",
    "experiments": "Results",
}
INTRODUCTION = """# Python reference

This page is made from the docstrings. [Python](python.md) is the guide, and the [rules](rules.md) have their own page.
Times are in seconds. Members that only the program itself uses are left out.
"""


def signature(function):
    parameters = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name not in ("self", "cls")]
    return re.sub(r"<function .*? at 0x\w+>", "…", str(inspect.Signature(bare)))


def text(thing):
    """The docstring, with its parameters as a list."""
    words, _, parameters = (inspect.getdoc(thing) or "").partition("Parameters\n----------\n")
    words = re.sub(r"^    (\S+): ", r"- `\1`: ", words.replace("Args:\n", ""), flags=re.M)
    listed = re.sub(
        r"^(\S.*)\n((?:    .*\n?)+)", lambda m: f"- `{m[1]}`: {' '.join(m[2].split())}\n", parameters, flags=re.M
    )
    return re.sub(r"\n{3,}", "\n\n", f"{words.strip()}\n\n{listed}").strip()


def entry(name, thing):
    heading = f"`{name}`" if isinstance(thing, property) else f"`{name}{signature(thing)}`"
    return f"- {heading}  \n" + textwrap.indent(text(thing), "  ") + "\n"


def section(kind, manual, listed):
    """The documented members that the manual uses, and that no earlier class has listed."""
    members = [
        (name, thing)
        for name, thing in inspect.getmembers_static(
            kind, lambda each: inspect.isfunction(each) or isinstance(each, property)
        )
        if not name.startswith("_") and thing.__doc__ and thing not in listed and re.search(rf"[.`]{name}\b", manual)
    ]
    listed.update(thing for _, thing in members)
    return f"## {kind.__name__}\n\n{inspect.cleandoc(vars(kind).get('__doc__') or '')}\n\n" + "".join(
        entry(*each) for each in members
    )


def page():
    manual = "".join(path.read_text("utf-8") for path in PAGE.parent.glob("*.md") if path != PAGE)
    public = {name: getattr(simgui, name) for name in sorted(simgui.__all__)}
    functions = "".join(entry(f"simgui.{name}", each) for name, each in public.items() if inspect.isfunction(each))
    kinds = [
        getattr(import_module(f"simgui.{home}"), name) for home, names in HANDLES.items() for name in names.split()
    ]
    listed = set()
    sections = [section(kind, manual, listed) for kind in (simgui.Simulation, *kinds)]
    return re.sub(r"\n{3,}", "\n\n", "\n".join([INTRODUCTION, f"## Functions\n\n{functions}", *sections]))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
