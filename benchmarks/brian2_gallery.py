"""Runs the start of each of Brian2's examples, and notes its model and what it did, for benchmarks/gallery.py.

    BRIAN2_PYTHON benchmarks/brian2_gallery.py OUT_FOLDER EXAMPLE.py...

The examples come with Brian2's source. Plots are left out, and each stops after its first run, or 1,000 steps of it.
"""

import builtins
import multiprocessing
import pickle
import runpy
import sys
from pathlib import Path
from unittest import mock

import brian2
import numpy as np
from brian2.core.namespace import get_local_namespace
from brian2.units.fundamentalunits import get_dimensions

STEPS, MOST_LINKS, PATIENCE = 1000, 3_000_000, 60
PLOTTING = "figure subplot subplots plot xlabel ylabel title show plt rcParams"
_BASE_UNITS = ("metre", "kilogram", "second", "amp", "kelvin", "mole")
_ONLY_WATCH = (brian2.SpikeMonitor, brian2.StateMonitor, brian2.PopulationRateMonitor, brian2.groups.Subgroup)


def unit(dimensions):
    return "*".join(f"{name}**{power:g}" for name, power in zip(_BASE_UNITS, dimensions._dims, strict=False) if power)


def text_of(group):
    """As it was typed, unless it was put together from several `Equations`."""
    if isinstance(group.typed, str | None):
        return group.typed or ""
    heads = {"differential equation": "d{}/dt = {}", "subexpression": "{} = {}", "parameter": "{}"}
    return "\n".join(
        heads[each.type].format(each.varname, each.expr and each.expr.code)
        + f" : {unit(each.dim) or 1}"
        + (f" ({', '.join(each.flags)})" if each.flags else "")
        for each in group.typed.values()
    )


def as_text(value):
    return "*".join(filter(None, [repr(float(value)), unit(get_dimensions(value))]))


def state_of(group):
    equations = {**group.equations, **(getattr(group, "event_driven", None) or {})}
    stored = (name for name, each in equations.items() if each.type != "subexpression")
    return {name: np.array(group.variables[name].get_value(), float) for name in stored}


def whole(group):
    return group.source if isinstance(group, brian2.groups.Subgroup) else group


def described(each, namespace):
    if isinstance(each, brian2.PoissonInput):
        weight = each._weight if isinstance(each._weight, str) else float(each._weight)
        into = whole(each._group).name, each._group.start, each._group.stop, each._target_var
        return {"kind": "poisson", "into": into, "sources": int(each.N), "rate": float(each.rate), "weight": weight}
    if isinstance(each, brian2.PoissonGroup | brian2.SpikeGeneratorGroup):
        return {"kind": "given", "size": len(each)}
    if not isinstance(each, brian2.NeuronGroup | brian2.Synapses):
        return {"kind": "unsupported", "what": type(each).__name__}
    method = getattr(each.state_updater, "method_choice", None)
    fields = {"equations": text_of(each), "method": method if isinstance(method, str) else None}
    own = {"kind": "neurons", "size": len(each), "fields": fields, "state": state_of(each)}
    if isinstance(each, brian2.NeuronGroup):
        refractory = each._refractory if isinstance(each._refractory, str) else as_text(each._refractory)
        fields |= {"threshold": each.events.get("spike", ""), "reset": each.event_codes.get("spike", "")}
        fields["refractory"] = "" if each._refractory is False else refractory
        extras = [f"the event {name}" for name in each.events if name != "spike"]
    else:
        if len(each) > MOST_LINKS:
            raise MemoryError(f"{len(each):,} links")
        fields |= {f"on_{path.prepost}": path.code for path in each._pathways}
        own |= {"kind": "links", "ends": [whole(end).name for end in (each.source, each.target)]}
        own["pairs"] = [each.variables[f"_synaptic_{end}"].get_value().copy() for end in ("pre", "post")]
        own["delay"] = next((path.delay_[:] for path in each._pathways if path.prepost == "pre"), 0.0)
        extras = ["several pathways"] * (len(each._pathways) > len({path.prepost for path in each._pathways}))
    extras += ["run_regularly" for part in each.contained_objects if "run_regularly" in part.name]
    used = brian2.utils.stringtools.get_identifiers(" ".join(filter(None, fields.values()))) - set(each.variables)
    given = {name: value for name, value in (namespace | each.namespace).items() if name in used}
    fields["constants"] = {
        name: as_text(value)
        for name, value in given.items()
        if isinstance(value, int | float | np.number | np.ndarray) and np.size(value) == 1
        if value is not getattr(brian2, name, None)
    }
    return {"kind": "unsupported", "what": extras[0]} if extras else own


def note(script, out):
    really_run = brian2.Network.run

    def run(network, duration, *_, namespace=None, level=0, **__):
        namespace = dict(get_local_namespace(level + 1) if namespace is None else namespace)
        if isinstance(network, brian2.core.magic.MagicNetwork):
            network = brian2.Network(brian2.collect(level + 1))
        things = {each.name: each for each in network.objects if not isinstance(each, _ONLY_WATCH)}
        parts = {name: described(each, namespace) for name, each in things.items()}
        firing = {name: each for name, each in things.items() if "spike" in getattr(each, "events", ())}
        monitors = {name: brian2.SpikeMonitor(each) for name, each in firing.items()}
        network.add(monitors)
        dt = min(each.clock.dt_ for each in things.values())
        steps = min(STEPS, round(float(duration) / dt))
        if not any(part["kind"] == "unsupported" for part in parts.values()):
            really_run(network, steps * dt * brian2.second, namespace=namespace)
        for name, part in parts.items():
            part |= {"end": state_of(things[name])} if "state" in part else {}
            part |= {"spikes": (monitors[name].i[:], monitors[name].t_[:])} if name in monitors else {}
        out.write_bytes(pickle.dumps({"dt": dt, "steps": steps, "parts": parts}))
        sys.exit()

    def keeping_text(kind, place):
        def start(self, *args, **options):
            self.typed = args[place] if len(args) > place else options.get("model")
            really_start(self, *args, **options)

        really_start = kind.__init__
        return mock.patch.object(kind, "__init__", start)

    brian2.prefs.codegen.target = "numpy"
    brian2.BrianLogger.log_level_error()
    brian2.seed(1)
    sys.modules |= {name: mock.MagicMock() for name in ("matplotlib", "matplotlib.pyplot", "plot_utils")}
    vars(builtins).update({name: mock.MagicMock() for name in PLOTTING.split()})
    sys.argv, brian2.set_device = [script], mock.Mock()
    with (
        mock.patch.object(brian2.Network, "run", run),
        mock.patch.object(brian2.core.magic.MagicNetwork, "run", run),
        keeping_text(brian2.NeuronGroup, 1),
        keeping_text(brian2.Synapses, 2),
    ):
        try:
            runpy.run_path(script, run_name="__main__")
        except Exception as error:
            print(f"{Path(script).stem}: not tried, {error!r:.150}", flush=True)


if __name__ == "__main__":
    for path in sys.argv[2:]:
        child = multiprocessing.Process(target=note, args=(path, Path(sys.argv[1], f"{Path(path).stem}.pickle")))
        child.start()
        child.join(PATIENCE)
        child.kill()
