"""The CUBA network of Brette et al. (2007) in Brian2, for benchmarks/spiking.py. Run it with Brian2's own Python.

It prints a line as soon as it has a result, and writes the wiring, the starting voltages and every spike to OUT.npz.
With --small it makes the cases that tests/engine/test_brian2.py compares with:

    python benchmarks/brian2_cuba.py tests/fixtures/brian2-cuba.npz --small
    python benchmarks/brian2_cuba.py tests/fixtures/brian2-cuba-stdp.npz --small --stdp
    python benchmarks/brian2_cuba.py tests/fixtures/brian2-cuba-stdp-delayed.npz --small --stdp --learning-delay 0.003
"""

import argparse

import brian2
import numpy as np
from brian2 import ms, mV, second

parser = argparse.ArgumentParser()
parser.add_argument("out")
parser.add_argument("--size", type=int, default=4000)
parser.add_argument("--stdp", action="store_true")
parser.add_argument("--learning-delay", type=float, default=0.0, help="of the links that learn, in seconds")
parser.add_argument("--small", action="store_true", help="100 neurons with delayed inhibition, without compiling")
parser.add_argument("--build", help="the folder for the C++ project")
parser.add_argument("--rounds", type=int, default=1)
parser.add_argument("--threads", type=int, default=0, help="of OpenMP; 0 builds without it")
options = parser.parse_args()

if options.small:
    brian2.prefs.codegen.target = "numpy"
else:
    brian2.set_device("cpp_standalone", directory=options.build)
    brian2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j2"]
    brian2.prefs.devices.cpp_standalone.openmp_threads = options.threads
brian2.seed(1)
size, inputs, delay, seconds = (100, 20, 0.0015, 0.5) if options.small else (options.size, 80, 0.0, 1.0)
split, excitation = size * 4 // 5, 1.62 * mV

cells = brian2.NeuronGroup(
    size,
    """dv/dt = (ge + gi - (v + 49*mV)) / (20*ms) : volt (unless refractory)
       dge/dt = -ge / (5*ms) : volt
       dgi/dt = -gi / (10*ms) : volt""",
    threshold="v > -50*mV",
    reset="v = -60*mV",
    refractory=5 * ms,
    method="exact",
)
voltages = np.random.default_rng(1).uniform(-60, -50, size)
cells.v = voltages * mV
if options.stdp:
    exciting = brian2.Synapses(
        cells,
        cells,
        """w : volt
           dgain/dt = -gain / (20*ms) : volt (event-driven)
           dloss/dt = -loss / (20*ms) : volt (event-driven)""",
        on_pre="ge += w; gain += 0.01*excitation; w = clip(w - loss, 0*mV, 2*excitation)",
        on_post="loss += 0.0105*excitation; w = clip(w + gain, 0*mV, 2*excitation)",
        delay=options.learning_delay * second if options.learning_delay else None,
    )
else:
    exciting = brian2.Synapses(cells, cells, on_pre="ge += excitation")
inhibiting = brian2.Synapses(cells, cells, on_pre="gi -= 9*mV", delay=delay * second if delay else None)
exciting.connect(j=f"k for k in sample(N_post, p={inputs / size}) if i < split")
inhibiting.connect(j=f"k for k in sample(N_post, p={inputs / size}) if i >= split")
if options.stdp:
    exciting.w = excitation
spikes = brian2.SpikeMonitor(cells)

brian2.run(seconds * second)
print(spikes.num_spikes, flush=True)

loops = []
for done in range(0 if options.small else options.rounds):
    if done:
        brian2.device.run()
    loops.append(brian2.device._last_run_time)  # Brian2's own clock around its loop; it has no public name
(np.savez_compressed if options.small else np.savez)(
    options.out,
    sources=np.concatenate([exciting.i[:], inhibiting.i[:]]),
    targets=np.concatenate([exciting.j[:], inhibiting.j[:]]),
    voltages=voltages,
    delay=delay,
    learning_delay=options.learning_delay,
    seconds=seconds,
    steps=np.round(spikes.t / brian2.defaultclock.dt).astype(np.int32) + 1,  # Brian2 dates a spike by its step's start
    neurons=spikes.i[:],
    learned=exciting.w[:] / mV if options.stdp else [],
    loops=loops,
)
