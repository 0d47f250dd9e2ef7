"""Every kind of public edit, made at random."""

from contextlib import suppress

import numpy as np

import simgui
from simgui import labs, rules
from simgui.classroom.ready_made import ReadyMade
from simgui.errors import NotFound, SimguiError
from simgui.experiments.evolution import settings_of
from simgui.model.environment import Environment
from simgui.model.wiring import COMPASS
from simgui.plots.entries import PlotKind
from simgui.spec import Spec
from simgui.training import building, tables
from tests.simulation.whims import FORMULAS, WORDS, Whims

_CROWD = 40
MEASURES = ["reward", "eaten", "rate", "mean:n1", "final:n2", "accuracy"]


class Moves:
    """Each method named `move_…` makes one public call, which may be refused. `scale` enlarges the populations."""

    def __init__(self, sim, seed, scale=1):
        self.sim, self.whims, self.scale = sim, Whims(seed), scale
        self.one, self.spec = self.whims.choice, self.whims.spec
        often = [self.move_connect] * 14 + [self.move_set] * 12 + [self.move_set_within] * 8
        often += [self.move_draw_link, self.move_add_plot, self.move_add_ensemble, self.move_gauge] * 2
        often += [self.move_add_typed, self.move_connect_typed, self.move_environment, self.move_levels] * 2
        often += [self.move_connect_spiking, self.move_add_group, self.move_add_population] * 2
        often += [self.move_samples, self.move_add_agent]
        self._all = [getattr(self, name) for name in dir(self) if name.startswith("move_")] + often

    def pick(self):
        sim = self.sim
        crowded = max(len(sim.neurons), len(sim.links)) > _CROWD * self.scale
        if crowded or len(sim.projections) > 12 or len(sim.plots) > 4:
            return self.thin_out
        return self.one(self._all) if len(sim.neurons) > 3 else self.move_add_neurons

    def thin_out(self):
        with self.sim.edit("Thin out"):
            for name in ("groups", "links", "projections"):
                self.some(getattr(self.sim, name)).delete()
            self.some(self.sim.world.objects).delete()
            self.some(self.placed()).delete()
            for plot in self.sim.plots[3:]:
                plot.remove()

    # Choosing things

    def some(self, rows):
        return rows[np.array([self.whims.chance(0.3) for _ in rows.ids], bool)]

    def any(self, things):
        if not len(things):
            raise NotFound("there is none")
        return things[self.whims.randrange(len(things))]

    def few(self, *tables):
        rows = self.one([rows for rows in tables if len(rows)] or tables)
        return self.any(rows) if self.whims.chance(0.7) else self.some(rows)

    def placed(self):
        return self.sim.neurons[~self.sim.neurons.cells]

    def thing(self):
        sim, world = self.sim, self.sim.world
        network = sim.neurons, self.placed(), sim.links, sim.groups, sim.projections
        return self.few(*network, *network, sim.groups, sim.texts, world.objects, world.walls, world.creatures)

    def end(self):
        if not len(self.sim.groups) or self.whims.chance(0.4):
            return self.few(self.placed(), self.placed(), self.sim.neurons)
        group = self.any(self.sim.groups)
        if self.whims.chance(0.15):
            return group[self.one([slice(2), slice(1, None), slice(None, None, 2)])]
        return group[0] if self.whims.chance(0.15) and len(group) else group

    def spot(self):
        return self.whims.uniform(0, 400), self.whims.uniform(0, 400)

    def name(self):
        return self.one(WORDS) if self.whims.chance(0.15) else None

    def call(self, thing, *methods):
        if known := [method for method in methods if hasattr(type(thing), method)]:
            getattr(thing, self.one(known))()

    # Adding

    def move_add_neurons(self):
        self.sim.add_neurons(self.one([1, 2, 4]), self.spec(rules.NeuronRule), self.spot())

    def move_add_wired_neuron(self):
        self.sim.add_neuron(self.name(), sensor=self.spec(simgui.Sensor), motor=self.spec(simgui.Motor))

    def move_add_population(self):
        size = self.one([1, 2, 3, 9]) * self.scale
        self.sim.add_population(self.name(), size, self.one([None, self.spec(rules.NeuronRule)]))

    def move_add_group(self):
        self.sim.add_group(self.name(), self.spec(rules.Role, lambda kind: not kind.hand_placed), self.one([1, 2, 3]))

    def move_add_stimulus(self):
        self.sim.add_stimulus(self.name(), self.one([2, [1, -1], {0: 1, 0.01: 0}, self.one(FORMULAS).format("t")]))

    def move_add_ensemble(self):
        size = self.one([2, 8]) * self.scale
        self.sim.add_ensemble(self.name(), size, self.one([1, 1, 2]), spiking=self.whims.chance(0.7))

    def move_add_readout(self):
        self.sim.add_readout(self.name(), self.one([1, 2]))

    def move_add_layer(self):
        self.sim.add_layer(self.name(), self.one([1, 3]), self.one(["lstm", "recurrent", "dense", "softmax"]))

    def move_insert(self):
        kind = self.one(list(ReadyMade.kinds.values()))
        self.sim.insert(kind(**{name: 2 for name, field in kind.model_fields.items() if field.annotation is int}))

    def move_add_text(self):
        self.sim.add_text(self.one(WORDS), self.spot())

    def move_connect(self):
        options = {
            "weight": self.one([0.3, -1, 5, [[1, 0], [0, 1]], self.spec(rules.Distribution)]),
            "learning": self.spec(rules.LearningRule),
            "synapse": self.one([0.005, 0.02]),
            "delay": self.one([0.001, 0.002, 0.003, 0.005, 0.01, 1e5, "(1 + i)*ms", rules.Uniform(0, 0.004)]),
        }
        rare = {"pattern": "one-to-one", "probability": 0.4, "function": self.one(FORMULAS).format("x")}
        rare |= {"in_degree": 1, "modulator": self.any(self.sim.neurons)}
        chosen = {name: value for name, value in options.items() if self.whims.chance(0.3)}
        chosen |= {name: value for name, value in rare.items() if self.whims.chance(0.1)}
        self.sim.connect(self.end(), self.end(), **chosen)

    def move_add_typed(self):
        rule = self.spec(rules.Equations) if self.whims.chance(0.5) else rules.library("conductance-lif", I="1*nA")
        if self.whims.chance(0.5):
            self.sim.add_population(None, 3 * self.scale, rule)
        else:
            self.sim.add_neurons(2, rule, self.spot())

    def move_connect_typed(self):
        groups = [
            group for group in self.sim.groups if len(group) and isinstance(group.neurons[0].rule, rules.Equations)
        ]
        typed = groups + [neuron for neuron in self.placed() if isinstance(neuron.rule, rules.Equations)]
        options = {"port": self.one(["ge", "v"]), "delay": "(1 + j)*ms", "learning": self.spec(rules.LearningRule)}
        chosen = {name: value for name, value in options.items() if self.whims.chance(0.25)}
        self.sim.connect(self.any(typed), self.any(typed), synapse=self.spec(rules.Synapse), **chosen)

    def move_connect_spiking(self):
        """Few pairs that are picked at random could take a synapse model, or learn from spikes."""
        ends = [each for each in (*self.sim.groups, *self.placed()) if np.any(getattr(each, "neurons", each).spiking)]
        source, synapse = self.any(ends), self.spec(rules.SynapseModel)
        if isinstance(synapse, rules.PoissonInput):
            source = self.end()
        learning = self.spec(self.one([rules.STDP, rules.DopamineSTDP]))
        self.sim.connect(source, self.any(ends), 0.1, **self.one([{"synapse": synapse}, {"learning": learning}]))

    def move_draw_link(self):
        self.sim.draw_link(self.end(), self.end())

    def move_add_error(self):
        decoded = [each for each in self.sim.projections if each.derived and each.decoded]
        with self.sim.edit("Learn"):
            if not decoded:
                decoded = [self.sim.connect(self.sim.add_ensemble(None, 4 * self.scale), self.sim.add_readout(None))]
            self.any(decoded).add_error().size = 4

    def move_paste(self):
        self.sim.paste(self.sim.copy([self.some(self.placed()), self.some(self.sim.groups)]), self.spot())

    def move_duplicate(self):
        self.sim.duplicate([self.few(self.sim.neurons, self.sim.groups, self.sim.texts), self.some(self.sim.groups)])

    # Changing

    def move_set(self):
        thing = self.thing()
        thing.set(**self.whims.settings(thing.schema))

    def move_set_within(self):
        thing = self.thing()
        held = {name: thing.column(name)[:1] for name in thing.schema.model_fields}
        name = self.any([name for name, values in held.items() if len(values) and isinstance(values[0], Spec)])
        thing.set(**{f"{name}.{key}": value for key, value in self.whims.settings(type(held[name][0])).items()})

    def move_settings(self):
        sim = self.sim
        settings = self.one(
            [sim.settings, sim.preferences, sim.world, sim.gauge, sim.training, sim.sweep, settings_of(sim)]
        )
        settings.set(**self.whims.settings(settings.schema))

    def move_notes(self):
        self.sim.notes = self.one(WORDS)

    def move_levels(self):
        self.call(self.thing(), "randomise", "nudge", "clear", "restore")

    def move_delete(self):
        self.thing().delete()

    def move_resize(self):
        self.any(self.sim.groups).size = self.one([1, 2, 3, 7])

    def move_rewire(self):
        self.few(self.sim.links).set(**{self.one(["source", "target"]): self.any(self.sim.neurons)})

    def move_error_from(self):
        self.any(self.sim.projections).error = self.any(self.sim.groups)

    def move_matrix(self):
        projection = self.any(self.sim.projections)
        projection.matrix = np.tril(projection.matrix)

    def move_lesion(self):
        sim = self.sim
        self.few(sim.neurons, sim.links, sim.projections, sim.groups).set(lesioned=True)

    def move_heal(self):
        self.sim.heal()

    def move_toggle(self):
        self.call(self.few(self.placed(), self.sim.neurons), "toggle_input", "toggle_output", "leave_group")

    def move_arrange(self):
        neurons = self.some(self.placed())
        self.one([neurons.align, neurons.distribute])("vertical") if self.whims.chance(0.5) else neurons.arrange("ring")

    def move_group(self):
        self.sim.group(self.some(self.placed()), self.name(), self.spec(rules.Role, lambda kind: kind.hand_placed))

    def move_join(self):
        self.any(self.sim.groups).join(self.few(self.placed()))

    def move_memories(self):
        self.call(self.any(self.sim.groups), "store", "forget", "ungroup")

    # The world, the gauge, plots and training

    def move_add_to_world(self):
        world = self.sim.world
        self.one(
            [
                lambda: world.add_object(
                    at=self.spot(), **{"kind": "gouda"} | self.whims.settings(world.objects.schema)
                ),
                lambda: world.add_object("fish", (world.creature.x, world.creature.y), food=self.spec(simgui.Food)),
                lambda: world.add_wall(self.spot(), self.spot()),
                lambda: world.add_creature(self.name(), self.spot(), "cat"),
            ]
        )()

    def move_environment(self):
        with self.sim.edit("Change environment"):
            self.sim.environment = self.spec(Environment)
            if self.whims.chance(0.5) and len(self.sim.neurons) < 20:
                self.move_add_agent()

    def move_add_agent(self):
        agent = self.one(["controller", "q-learning", "actor-critic"])
        self.sim.insert(agent if agent == "controller" else self.spec(ReadyMade.kinds[agent]).replace(cells=2))

    def move_reward(self):
        self.sim.reward(self.one([1, -1]))

    def move_lab(self):
        checks = [labs.Count(at_least=3), labs.Measured(measure=self.one(MEASURES), duration=2, at_least=0)]
        checks += [labs.TruthTable(inputs="n1", outputs="n2", rows=[(1, 0)], steps=1)]
        locks = labs.Locks(world=self.whims.chance(0.5), table=self.whims.chance(0.5))
        labs.set_lab(self.sim, labs.Lab(steps=[labs.Step(checks=checks, question=labs.Written())], locks=locks, seed=1))

    def move_samples(self):
        numbers = np.arange(32.0).reshape(2, 4, 4) / 32
        with self.sim.edit("Use examples"):
            if use := self.one([simgui.use_sequences, simgui.use_images, None]):
                use(self.sim, numbers, ["a", "b"])
            else:
                simgui.use_text(self.sim, "a b c. a c b.")
            if self.whims.chance(0.7):
                kind = self.one([None, None, "dense", "recurrent", "leaky", "reservoir"])
                simgui.build_network(self.sim, kind=kind, units=2)
                with suppress(SimguiError):
                    self.move_train()

    def move_open_world(self):
        self.sim.world.open(self.one(["orchard", "maze", "lone-cheese", "predator-and-prey"]))

    def move_wire_to(self):
        self.some(self.sim.neurons).wire_to(self.any(self.sim.world.creatures).name)

    def move_push(self):
        self.any(self.sim.world.creatures).push(self.one(COMPASS), step=False)

    def move_gauge(self):
        gauge = self.sim.gauge
        self.one(
            [
                lambda: gauge.set(on=True),
                lambda: setattr(gauge, "neurons", self.some(self.sim.neurons)),
                lambda: gauge.name_region(self.one(WORDS), [self.any(range(gauge.datapoints))]),
                lambda: gauge.remove_region(self.any(list(gauge.regions))),
                gauge.clear,
            ]
        )()

    def move_add_plot(self):
        """The kind comes first, or else those that suit few things would be rare."""
        things = [thing for thing in (self.sim.episode, *(self.thing() for _ in range(8))) if len(thing)]
        kind = self.any([kind for kind in PlotKind.kinds.values() if any(map(kind.suits, things))])
        self.sim.plots.add(self.spec(kind), self.any([thing for thing in things if kind.suits(thing)]))

    def move_change_plot(self):
        plot = self.any(self.sim.plots)
        self.one([lambda: plot.set(**self.whims.settings(plot.schema)), lambda: plot.include(self.thing())])()

    def move_build_for_task(self):
        simgui.build_network(self.sim, self.one(list(building.task_kinds())), units=2)

    def move_train(self):
        if not self.sim.engine.interpreted:  # training is always compiled
            simgui.train(self.sim, steps=2, batch=2, trials=4)

    def move_table(self):
        self.one(
            [
                lambda: simgui.use_table(self.sim, [[0, 1], [1, 0], [1, 1]], self.one([["a", "b", "a"], [1, 1, 0]])),
                lambda: tables.record_smells(self.sim, 3),
                lambda: tables.show_row(self.sim, 0),
                lambda: simgui.build_network(self.sim, units=2),
                lambda: building.start_afresh(self.sim),
            ]
        )()
