"""One of benchmarks/typed_models.py in Brian2's C++ standalone mode. benchmarks/equations.py runs it."""

import json
import sys
import tempfile
import time

import brian2
from typed_models import MODELS

model = MODELS[sys.argv[1]]
with tempfile.TemporaryDirectory() as folder:
    brian2.set_device("cpp_standalone", directory=folder)
    brian2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j2"]
    brian2.seed(1)
    began, size = time.perf_counter(), model["size"]
    cells = brian2.NeuronGroup(size, model["equations"], **model["neuron"])
    cells.set_states(model["state"])
    network = brian2.Network(cells, spikes := brian2.SpikeMonitor(cells))
    for sources, own in zip((cells[: size * 4 // 5], cells[size * 4 // 5 :]), model["links"], strict=True):
        texts = own.get("equations"), own["on_pre"]
        links = brian2.Synapses(
            sources, cells, texts[0], on_pre=texts[1], on_post=own.get("on_post"), delay=model["delay"] * brian2.second
        )
        links.connect(p=model["probability"])
        links.set_states(own.get("state", {}))
        network.add(links)
    if noise := model["poisson"]:
        rate, weight = noise["rate"] * brian2.Hz, noise["weight"] * brian2.volt
        network.add(brian2.PoissonInput(cells, "v", noise["sources"], rate, weight))
    network.run(model["seconds"] * brian2.second, namespace={})
    first, loops = time.perf_counter() - began, [brian2.device._last_run_time]
    for _ in range(2):
        brian2.device.run()
        loops.append(brian2.device._last_run_time)
    print(json.dumps({"first": first, "loop": min(loops), "rate": float(spikes.num_spikes) / size / model["seconds"]}))
