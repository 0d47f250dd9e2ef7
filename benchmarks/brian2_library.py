"""Records the library's neurons in Brian2 for tests/equations/test_library.py:

python benchmarks/brian2_library.py BRIAN2_PYTHON > tests/fixtures/brian2-library.json
"""

import json
import subprocess
import sys

DT, STEPS, EVERY = 1e-5, 6000, 500
INPUTS = {"morris-lecar": 12.0, "hindmarsh-rose": 3.0, "exponential-if": 0.1, "quadratic-if": 0.2}


def described():
    from simgui import rules

    for name, entry in rules.LIBRARY.items():
        if entry.family is rules.Equations:
            cell = rules.library(name)
            texts = {field: getattr(cell, field) or None for field in ("threshold", "reset")}
            constants = {key: str(each) for key, each in cell.quantities.items()}
            yield name, cell.equations, texts | {"refractory": cell.refractory or False}, constants, cell.starts()


def recorded(name, equations, texts, constants, starts):
    import brian2

    brian2.prefs.codegen.target, brian2.defaultclock.dt = "numpy", DT * brian2.second
    names = {key: eval(text, vars(brian2)) for key, text in constants.items()} | {"input": INPUTS.get(name, 1.0)}
    cell = brian2.NeuronGroup(1, equations, method="rk4", namespace=names, **texts)
    cell.set_states(starts, units=False)
    trace = brian2.StateMonitor(cell, variable := next(iter(starts)), 0, when="end")
    spikes = [brian2.SpikeMonitor(cell)] if texts["threshold"] else []
    brian2.Network(cell, trace, spikes).run(STEPS * DT * brian2.second, namespace={})
    return {
        "input": names["input"],
        "variable": variable,
        "values": getattr(trace, f"{variable}_")[0, EVERY - 1 :: EVERY].tolist(),
        "spikes": [round(time / DT) + 1 for each in spikes for time in each.t_[:]],
    }


if sys.argv[1:]:
    subprocess.run([sys.argv[1], __file__], input=json.dumps(list(described())), text=True, check=True)
else:
    print(json.dumps({model[0]: recorded(*model) for model in json.load(sys.stdin)}))
