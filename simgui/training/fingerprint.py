"""Tells whether a score is still that of the network, even after saving and opening."""

import hashlib
from dataclasses import fields

import numpy as np

from simgui.formats import toml_text
from simgui.model.columns import mapped
from simgui.rules.kernel_tools import scrambled
from simgui.spec import Spec
from simgui.training.circuit import Circuit
from simgui.training_data.parts import TRAINING
from simgui.training_data.rows import NONE_SEEN


def fingerprint(circuit: Circuit) -> str:
    """Of all that its score follows from. Ids and the order of rows do not survive saving, so they do not count."""
    model, links = circuit.sim.model, circuit.links[~circuit.links["dead"]]
    ids = np.concatenate([tier.ids for tier in circuit.tiers])
    keys = np.zeros(ids.max() + 1, np.uint64)
    keys[ids] = model.keys(ids)
    ends = scrambled(keys[links["source"]] + scrambled(keys[links["target"]] + links["inlet"].astype(np.uint64)))
    wiring = scrambled(ends + (links["weight"] + 0.0).view(np.uint64)).sum()
    inner = ids[len(circuit.inputs) :]
    rules = mapped(model.neurons.read("rule", inner), _digest, np.uint64)
    held = model.neurons.read("clamped", inner) + 2 * model.switched_off(inner)
    units = scrambled(keys[inner] + rules + held.astype(np.uint64)).sum()
    settings = Spec.replace(model[TRAINING], recipe=None, table=None, samples=None, earlier=None, seen=NONE_SEEN)
    specs = [_digest(each) for each in (settings, circuit.task, *(tier.layer for tier in circuit.tiers)) if each]
    digest = hashlib.sha256(f"{wiring} {units} {specs}".encode())
    if circuit.liquid:
        into = [each.matrix.tobytes() for each in circuit.sim.projections if each.target == circuit.liquid]
        cells = mapped(circuit.liquid.neurons.column("rule"), _digest, np.uint64)
        digest.update(b"".join([*sorted(into), cells.tobytes(), str(model.run.dt).encode()]))
    for tier in circuit.tiers:
        digest.update((tier.feed.gains + 0.0 if tier.feed else tier.stages).tobytes())
        if tier.layer and np.ndim(constants := tier.layer.constants(model.run.dt)):
            digest.update(constants.tobytes())
    for examples in filter(None, () if circuit.task else (model[TRAINING], model[TRAINING].earlier)):
        if table := examples.table:
            digest.update(np.ascontiguousarray(table.values + 0.0).data)
            digest.update("\n".join(table.labels or ()).encode())
        for each in fields(examples.samples) if examples.samples else ():
            value = getattr(examples.samples, each.name)
            digest.update(np.ascontiguousarray(value).data if isinstance(value, np.ndarray) else ascii(value).encode())
        digest.update(examples.seen.keys.tobytes())
    return digest.hexdigest()[:16]


def _digest(spec: Spec) -> int:
    text = toml_text.dumps(spec.plain())
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])
