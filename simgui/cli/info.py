"""`simgui info`"""

import json
import textwrap
from argparse import Namespace
from typing import Any

from simgui import formats
from simgui.cli.terminal import printable


def execute(options: Namespace) -> None:
    facts = _facts(formats.read(options.file))
    if options.json:
        print(json.dumps(facts, indent=2))
        return
    for name, value in facts.items():
        if not isinstance(value, list):
            print(f"{name:9}{printable(str(value))}")
    for note in facts["notes"]:
        print("\n" + textwrap.fill(printable(note), 100))


def _facts(document: formats.Document) -> dict[str, Any]:
    model = document.model
    parts = {"network": document.has_network, "world": document.has_world}
    return {
        "title": document.title,
        "format": "simbrain" if document.imported else "simgui",
        "holds": " and ".join(part for part, held in parts.items() if held),
        "neurons": len(model.neurons),
        "links": len(model.links),
        "inputs": int(model.neurons["sensor"].astype(bool).sum()),
        "outputs": int(model.neurons["motor"].astype(bool).sum()),
        "objects": len(model.objects),
        "step": model.step,
        "dt": model.run.dt,
        "seed": model.run.seed,
        "mode": model.run.mode,
        "notes": list(model.notes),
        "report": document.report,
    }
