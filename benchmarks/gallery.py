"""Pastes the models that benchmarks/brian2_gallery.py noted, and compares: python benchmarks/gallery.py NOTE...

Each gets Brian2's text, constants, method, wiring, starting state and input spikes. Without noise, it agrees if every
neuron has the same number of spikes and every variable ends within a thousandth of its range. With noise, the total of
spikes and the mean of each variable must lie within four standard errors, or a tenth.
"""

import pickle
import re
import sys
import warnings
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array

import simgui
from simgui import rules


def typed(kind, fields):
    """Brian2 takes the first of these methods that it can."""
    methods = [fields["method"]] if fields["method"] else ["exact", "euler"]
    try:
        return kind(**fields | {"method": methods[0]})
    except simgui.SimguiError:
        return kind(**fields | {"method": methods[-1]})


def built(note):
    sim, parts, things = simgui.Simulation(seed=1), note["parts"], {}
    sim.dt, sim.gauge.on = note["dt"], False
    for name, part in sorted(parts.items(), key=lambda each: each[1]["kind"] in ("links", "poisson")):
        order = slice(None)
        match part["kind"]:
            case "unsupported":
                raise simgui.SimguiError(f"it uses {part['what']}")
            case "given":
                neurons, times = part["spikes"]
                trains = [times[neurons == each] + note["dt"] for each in range(part["size"])]
                trains[-1] = [*trains[-1], 1000.0]  # so that none is left out
                things[name] = sim.add_stimulus(name, rules.SpikeTimes.of(trains))
            case "poisson":
                group, start, stop, port = part["into"]
                rate, noise = sim.add_stimulus(name, part["rate"]), rules.PoissonInput(sources=part["sources"])
                sim.connect(rate, things[group][start:stop], part["weight"], synapse=noise, port=port)
            case "neurons":
                things[name] = sim.add_population(name, part["size"], typed(rules.Equations, part["fields"]))
            case "links":
                if not set(part["ends"]) <= things.keys() or "links" in [parts[end]["kind"] for end in part["ends"]]:
                    raise simgui.SimguiError("it has links to or from links")
                ends, order = [things[end] for end in part["ends"]], np.lexsort(part["pairs"][::-1])
                wiring = coo_array((np.ones(len(order)), part["pairs"]), shape=tuple(map(len, ends)))
                things[name] = sim.connect(*ends, wiring, synapse=typed(rules.Synapse, part["fields"]))
                if things[name].size != len(order):
                    raise simgui.SimguiError("it has several links between one pair")
                delay = np.asarray(part["delay"])
                things[name].delay = delay[order] if len(np.unique(delay)) > 1 else delay.max(initial=0)
        for variable, values in part.get("state", {}).items():
            if variable in things[name].state and not things[name].state.variable(variable).derived:
                things[name].state[variable] = values[order] if values.size > 1 else values
        part["order"] = order
    return sim, things


def differences(note):
    sim, things = built(note)
    parts = {name: part for name, part in note["parts"].items() if "state" in part}
    spikes = {name: sim.record(things[name], "spikes") for name, part in parts.items() if "spikes" in part}
    texts = str([part["fields"] for part in parts.values()])
    noisy = re.search(r"\b(xi|xi_\w+|randn?)\b", texts) or "poisson" in [own["kind"] for own in note["parts"].values()]
    sim.run(note["steps"])
    found, total = [], 0
    for name, part in parts.items():
        if name in spikes:
            ours, theirs = (
                np.bincount(each, minlength=part["size"]) for each in (spikes[name].neurons, part["spikes"][0])
            )
            gap, total = abs(ours.sum() - theirs.sum()), total + theirs.sum()
            if (
                gap > max(4 * np.sqrt(ours.sum() + theirs.sum()), theirs.sum() / 10)
                if noisy
                else (ours != theirs).any()
            ):
                found.append(f"{ours.sum()} spikes against {theirs.sum()}")
        for variable, end in part["end"].items():
            if variable not in things[name].state or things[name].state.variable(variable).derived or not end.size:
                continue
            ours, theirs = things[name].state[variable], end[part["order"]] if end.size > 1 else end
            if noisy:
                allowed = max(4 * np.sqrt((ours.var() + theirs.var()) / len(ours)), abs(theirs.mean()) / 10)
                differs = len(ours) >= 10 and abs(ours.mean() - theirs.mean()) > allowed
            else:
                differs = np.abs(ours - theirs).max() > 1e-3 * np.abs(theirs).max() + 1e-90
            found += [f"{variable} ends at {ours.mean():.4g} against {theirs.mean():.4g}"] * int(differs)
    return "; ".join(found) or f"agrees{' in its statistics' * bool(noisy)}, with {total:,} spikes"


if __name__ == "__main__":
    simgui.set_threads(1)
    warnings.simplefilter("ignore", simgui.Caution)
    for path in map(Path, sys.argv[1:]):
        try:
            print(f"{path.stem}: {differences(pickle.loads(path.read_bytes()))}", flush=True)
        except simgui.SimguiError as error:
            print(f"{path.stem}: does not paste, {error}", flush=True)
