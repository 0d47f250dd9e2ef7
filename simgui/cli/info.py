"""`simgui info`"""

import json
import textwrap
from argparse import Namespace
from typing import Any

import numpy as np

from simgui import formats
from simgui.cli.terminal import printable, tell_cautions
from simgui.editing.cautions import Cautions
from simgui.environments.smell.parts import OBJECTS
from simgui.model import Model
from simgui.model.groups import end_of
from simgui.wording import counted


def execute(options: Namespace) -> None:
    facts = _facts(formats.read(options.file))
    tell_cautions(facts["cautions"])
    if options.json:
        print(json.dumps(facts, indent=2))
        return
    for name, value in facts.items():
        if not isinstance(value, list):
            print(f"{name:9}{printable(str(value))}")
    for group in facts["groups"]:
        count, rule = group["size"], group["rule"]
        size = f"{counted(count, 'neuron')}, {rule}" if rule else counted(count, "value")
        print(f"group    {printable(group['name'])}: {group['kind']}, {size}")
    for each in facts["projections"]:
        ends = printable(f"{each['source']}->{each['target']}")
        print(f"links    {ends}: {each['pattern']}, {counted(each['links'], 'link')}")
    for note in facts["notes"]:
        print("\n" + textwrap.fill(printable(note), 100))


def _facts(document: formats.Document) -> dict[str, Any]:
    model = document.model
    parts = {"network": document.has_network, "world": document.has_world}
    return {
        "title": document.title,
        "format": "simbrain" if document.imported else "simgui",
        "holds": " and ".join(part for part, held in parts.items() if held),
        "neurons": len(model.neuron_ids),
        "links": model.link_count,
        "stimuli": len(model.given_groups),
        "inputs": int(model.neurons["sensor"].astype(bool).sum()),
        "outputs": int(model.neurons["motor"].astype(bool).sum()),
        "objects": len(model[OBJECTS]),
        "step": model.step,
        "dt": model.run.dt,
        "seed": model.run.seed,
        "mode": model.run.mode,
        "groups": [_group(model, id_) for id_ in model.groups.ids.tolist()],
        "projections": [_projection(model, id_) for id_ in model.projections.ids.tolist()],
        "notes": list(model.notes),
        "cautions": Cautions(model).texts(),
        "report": document.report,
    }


def _group(model: Model, id_: int) -> dict[str, Any]:
    role, members = model.groups.value("role", id_), model.members(id_)
    rule = model.neurons.value("rule", members[0]).kind if len(members) and not role.sets_members else None
    return {"name": model.groups.value("name", id_), "kind": role.kind, "size": len(members), "rule": rule}


def _projection(model: Model, id_: int) -> dict[str, Any]:
    row = model.projections.record(id_)

    def name(end: str) -> str:
        table, id_ = end_of(row, end)
        return model.names_of(table, np.array([id_]))[0]

    counts = {"pattern": row["pattern"], "links": len(row["links"].weights)}
    return {"source": name("source"), "target": name("target"), **counts}
