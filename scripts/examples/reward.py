"""Networks that learn from reward. benchmarks/reward.py checks on ten seeds what their notes claim."""

import numpy as np

from simgui import Food, Motor, Sensor, Simulation, environments, rules
from simgui.reinforcement.maps import SHOWN, Shown

OPERANT_NOTES = [
    "A mouse learns to turn towards apples because eating them is rewarded, and unlearns it when the reward stops.",
    "Press Play. At first it turns at random. Each link keeps a fading trace of when it was used, and a reward "
    "strengthens the links whose traces are fresh. Within 6,000 steps the two straight links have won, and the mouse "
    "eats at least twice as much. The record of its reward grows steeper, as in a Skinner box.",
    "Now select all the apples and set their food's reward to 0. Whatever goes unrewarded weakens, so within 10,000 "
    "steps the habit is gone. This is extinction.",
    "You can be the trainer too: the + key rewards what it has just done, and the − key punishes it. "
    "Slow it down first.",
]


def operant_conditioning(seed: int = 1) -> Simulation:
    sim = Simulation(seed=seed)
    sim.notes, sim.speed = OPERANT_NOTES, 300
    sim.world.set(edges="wrap", near=10, far=110, increment=4, turn=30)
    for place in ((70, 80), (210, 60), (330, 120), (140, 200), (280, 260), (60, 310), (190, 340), (350, 350)):
        sim.world.add_object("apple", place, food=Food(bites=1, regrow=100))
    sim.world.creature.set(x=220, y=160, heading=20)
    sim.add_neuron("forward", rules.Linear(bias=0.6), (420, 270), label="Forward", motor=Motor(direction="forward"))
    reward = sim.add_neuron("reward", rules.Linear(), (420, 110), label="Reward", sensor=Sensor(senses="reward"))
    smells, cues, turns = [], [], []
    for side, x in (("left", 0), ("right", 220)):
        sensor, motor = Sensor(channel=6, site=f"{side} whisker"), Motor(direction=side)
        smells.append(sim.add_neuron(f"smell-{side}", rules.Linear(), (x, 360), label="Apple", sensor=sensor))
        cue = rules.Binary(threshold=0)
        cues.append(sim.add_neuron(f"cue-{side}", cue, (x, 190), label=f"Stronger {side}", stage=1))
        turns.append(sim.add_neuron(side, rules.Linear(), (x, 0), label=f"Turn {side}", motor=motor))
    sim.connect(smells, cues, [[1, -1], [-1, 1]])
    choice = sim.group(turns, "turn", rules.ActionChoice(method="softmax", temperature=0.3), stage=2)
    rule = rules.RewardHebbian(rate=0.01, baseline=0.01, trace_decay=0.95, lower=-1, upper=1)
    habits = sim.connect(cues, choice, 0.0, rule, modulator=reward)
    sim.history.apply("Hide policy", SHOWN.assign(Shown(policy=False)))
    sim.plots.add("time-series", sim.episode, variable="total", seconds=20, label="Cumulative record")
    sim.plots.add("time-series", habits, seconds=20, label="Habits")
    return sim


DOPAMINE_NOTES = [
    "A neuron that signals errors in predicting reward behaves like the dopamine neurons of a monkey.",
    "Press Play. Every 4 s a light flashes, and juice follows 1 s later. The row of neurons counts the time since "
    "the light, and their links learn by temporal differences to predict the juice.",
    "At first Dopamine answers the juice. Over some 60 trials that answer fades, and one to the light takes its "
    "place: the light is now the good news.",
    "Then click Juice and tick Lesioned. At the moment when the juice should have come, Dopamine dips below 0. "
    "Schultz, Dayan and Montague (1997) report all three findings.",
]
TRIAL, LIGHT, JUICE = 40, 10, 20
"""In steps: the length of a trial, and when in it the light and the juice come."""


def dopamine_signal(seed: int = 1) -> Simulation:
    sim = Simulation(seed=seed, dt=0.1)
    sim.notes = DOPAMINE_NOTES
    sim.settings.set(mode="none", speed=100)

    def pulses(step: int) -> rules.Pulses:
        return rules.Pulses(start=step / 10, width=0.1, period=TRIAL / 10)

    light = sim.add_stimulus("light", pulses(LIGHT), (-260, 220), label="Light")
    schedule = sim.add_stimulus("schedule", pulses(JUICE), (800, -70), label="Schedule")
    clock = sim.group(sim.add_neurons(12, rules.Linear(), (0, 260)), "clock", label="Time since the light").neurons
    value = sim.add_neuron("value", rules.Linear(), (220, 0), label="Prediction", stage=1)
    dopamine = sim.add_neuron("dopamine", rules.PredictionError(), (440, 0), label="Dopamine", stage=1)
    juice = sim.add_neuron("juice", rules.Linear(), (620, 0), label="Juice")
    sim.connect(light, clock[0], 1.0)
    sim.connect(clock[:-1], clock[1:], 1.0, pattern="one-to-one")
    sim.connect(schedule, juice, 1.0)
    sim.connect(juice, dopamine, 1.0)
    sim.connect(clock, value, 0.0, rules.TD(rate=0.3, discount=0.98), modulator=dopamine)
    sim.plots.add("time-series", [clock[0], juice], seconds=8, label="Light and juice")
    sim.plots.add("time-series", [dopamine, value], seconds=8, label="Dopamine and prediction")
    clock[0].set(name="flash", label="Light")
    return sim


def _agent(sim: Simulation, kind: str, **settings: object) -> None:
    labels = {"error": "Prediction error", "input": "Senses", "place": "Place cells"}
    for group in sim.insert(kind, at=(0, 0), **settings):
        part = group.name.removeprefix("agent_")
        group.set(name=part, label=labels.get(part, part.capitalize()))


CLIFF_NOTES = [
    "Q-learning finds the shortest path along a cliff, and SARSA a safer one.",
    "Each move costs 1 and a fall costs 100. Choose Run > Run Episodes. The arrows come to run along the very edge, "
    "which takes 13 moves. But one move in ten is random, so the mouse keeps falling, and an episode costs about 50.",
    "Switch Learning off in Network > Network Preferences, and it stops exploring: every episode now costs 13.",
    "Switch it on again. Right-click the Actions tag, choose Select Links In, set their learning to SARSA, and run "
    "more episodes. SARSA reckons with its own slips. It keeps away from the edge, and an episode costs under 35. "
    "The task is example 6.6 of Sutton and Barto (2018).",
]


def cliff(seed: int = 1) -> Simulation:
    sim = Simulation(seed=seed)
    sim.notes, sim.environment = CLIFF_NOTES, environments.Grid.preset("cliff")
    _agent(sim, "q-learning", rate=0.5, discount=1.0)
    sim.plots.add("learning-curve", sim.episode, mean_of=50)
    return sim


BANDIT_NOTES = [
    "To find the best of five slot machines, an agent must sometimes try one that seems worse.",
    "Choose Run > Run Episodes. An episode is one pull. Under each machine stands what the agent expects of it, and "
    "on it how likely a pull is. The weights are those expectations. After 1,000 pulls it mostly pulls the fourth, "
    "and earns about 0.75 a pull.",
    "Open the example again, click the Actions tag, and set Exploration to 0. The agent now stays with the first "
    "machine that pays, which on average earns less. Try other seeds in Run > Run Settings.",
    "Press Run in the Sweep panel to compare amounts of exploration. Some is better than none, and than a lot.",
]


def bandit(seed: int = 1) -> Simulation:
    sim = Simulation(seed=seed)
    sim.notes, sim.environment, sim.speed = BANDIT_NOTES, environments.Bandit(means=(0.3, 0.5, 0.2, 0.8, 0.4)), 10
    _agent(sim, "q-learning", rate=0.1)
    explored = {"path": "actions.role.exploration", "values": "0, 0.03, 0.1, 0.3, 0.6, 1"}
    sim.sweep.set(parameters=[explored], measures=["reward"], duration=2000, seeds=20)
    return sim


MAZE_NOTES = [
    "A mouse in a round pool learns where a hidden platform is, from place cells alone.",
    "It cannot see or smell the platform, and starts at one of four sides. It senses only its x and y, which 49 place "
    "cells turn into a patch of activity. Press Play to see the patch follow it.",
    "Choose Run > Run Episodes. A critic learns a hill of value around the platform, and an actor learns to climb it. "
    "The first swims wander for dozens or hundreds of moves, and after 1,000 they take under 15.",
    "Now lesion the place cells. Like a rat without a hippocampus in Morris's water maze, the mouse is lost again. "
    "The model follows Foster, Morris and Dayan (2000).",
]


def water_maze(seed: int = 1) -> Simulation:
    sim, side = Simulation(seed=seed), 13
    rows, columns = np.indices((side, side)) - side // 2
    pool = np.where(np.hypot(rows, columns) < side / 2, ".", "#")
    pool[[0, side // 2, side // 2, -1], [side // 2, 0, -1, side // 2]] = "S"
    pool[4, 8] = "G"
    sim.notes, sim.speed = MAZE_NOTES, 20
    sim.environment = environments.Grid(layout=list(map("".join, pool)), senses="coordinates", most_moves=500)
    _agent(sim, "actor-critic", discount=0.9, trace_decay=0.8, actor_rate=0.5)
    sim.plots.add("learning-curve", sim.episode, shows="moves")
    return sim


SPIKING_NOTES = [
    "Among hundreds of links, dopamine finds the one that earned a reward, although the reward comes a second late.",
    "Press Play. All the neurons fire at random, about twice a second. Whenever Post fires just after Pre, "
    "Coincidence notices, and 1 s later Dopamine reaches every excitatory link alike.",
    "Each pair of spikes leaves a trace on its link that fades within seconds. Only the link from Pre to Post has one "
    "at every reward. Within 10 minutes of simulated time it climbs from 0 to near the top, past 99% of the "
    "others. With another seed it may need 20.",
    "Lesion Coincidence and start again: without rewards the link stays weak. This is the first experiment of "
    "Izhikevich (2007), with a tenth of the neurons, faster learning and a fixed delay.",
]


def spiking_reinforcement(seed: int = 1) -> Simulation:
    sim = Simulation(seed=seed)
    sim.notes = SPIKING_NOTES
    sim.settings.set(mode="none", speed=20_000)
    regular, fast = (rules.Izhikevich.preset(f"{kind} spiking", noise=3.9) for kind in ("regular", "fast"))
    excitatory = sim.add_population("excitatory", 80, regular, (0, 0), label="Excitatory")
    inhibitory = sim.add_population("inhibitory", 20, fast, (0, 330), label="Inhibitory")
    pre, post = (sim.add_neuron(name, regular, (400, y), label=name.title()) for name, y in (("pre", 0), ("post", 200)))
    # Its activation jumps to 0.5 at a spike, and fades over 0.2 s as dopamine does.
    detecting = rules.LIF(rest=0, reset=0, threshold=1, tau=0.012, rate_window=0.2, reference_rate=10)
    detector = sim.add_neuron("coincidence", detecting, (620, 100), label="Coincidence")
    dopamine = sim.add_neuron("dopamine", rules.Linear(bias=0.002), (620, 330), label="Dopamine")
    learning = rules.DopamineSTDP(rate=4, depression=1.5, upper=4)
    sim.connect(excitatory, excitatory, 1.0, learning, probability=0.1, self_links=False, modulator=dopamine)
    sim.connect(excitatory, inhibitory, 1.0, learning, probability=0.1, modulator=dopamine)
    sim.connect(excitatory, post, 1.0, learning, probability=0.1, modulator=dopamine)
    sim.connect(pre, excitatory, 1.0, learning, probability=0.1, modulator=dopamine)
    sim.connect(inhibitory, excitatory, -1.0, probability=0.1)
    chosen = sim.connect(pre, post, 0.0, learning, modulator=dopamine)
    sim.connect([pre, post], detector, 0.7)
    sim.connect(post, detector, -0.7, delay=0.001)  # takes Post's share back, so that the other order does not count
    sim.connect(detector, dopamine, 1.0, delay=1.0)
    sim.plots.add("time-series", chosen, sim["excitatory->excitatory"], seconds=600, label="Weights")
    sim.plots.add("time-series", chosen, dopamine, variable="eligibility", seconds=20, label="Trace and dopamine")
    return sim


EXAMPLES = {
    "operant-conditioning": operant_conditioning,
    "dopamine-signal": dopamine_signal,
    "bandit": bandit,
    "cliff": cliff,
    "water-maze": water_maze,
    "spiking-reinforcement": spiking_reinforcement,
}
