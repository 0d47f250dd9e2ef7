import simgui
from simgui import rules


def test_rewound_to_the_start_a_plot_shows_the_starting_values_or_says_why_not():
    sim = simgui.Simulation()
    a, b = (sim.add_neuron(name, rules.Linear(), activation=value) for name, value in (("a", 0.5), ("b", 0.25)))
    series, xy = sim.plots.add("time-series", [a, b]), sim.plots.add("xy", [a, b])
    assert series.chart().empty
    sim.run(steps=5)
    sim.rewind(0)
    assert [(*line.x, *line.y, line.marked) for line in series.chart().points] == [(0, 0.5, True), (0, 0.25, True)]
    assert xy.numbers().values.tolist() == [[0, 0.5, 0.25]]
    a.activation = 0.75
    assert series.chart().points[0].y.tolist() == [0.75]
    sim.run(steps=2)
    assert series.chart().points[0].x.tolist() == [1, 2]


def test_plots_of_spiking_networks_at_the_start():
    sim = simgui.load("integrator")
    group = next(each for each in sim.groups if each.role.kind == "ensemble")
    raster = sim.plots.add("raster", group)
    sim.run(steps=5)
    sim.rewind(0)
    assert "step 0" in raster.chart().hint
    assert not any(plot.chart().empty for plot in sim.plots if plot.spec.kind != "raster")
