"""Simbrain 3's workspaces, and the limits on archives and XML."""

import random
import zipfile

import pytest

import simgui
from simgui.errors import FileError, SimguiError
from simgui.plots.saving import PLOTS
from simgui.simbrain import markup

SMELL = "world Agent_1:sensor:Sensor_1 getCurrentValue 0"


def vehicle(v3, **how):
    network = v3.network([v3.neuron("Neuron_1"), v3.neuron("Neuron_2", activation=0.5, clamped=True, x=40)])
    couplings = [(SMELL, "net Neuron_1 setInputValue")]
    couplings += [("net Neuron_2 getActivation", f"world Agent_1:effector:Effector_{n} setAmount") for n in (1, 2)]
    return v3.workspace({"net Network": network, "world OdorWorld": v3.world()}, *couplings, **how)


@pytest.mark.parametrize("within", ["", "unpacked/"])
def test_sensing_and_acting_each_lag_a_step(v3, within):
    sim = simgui.load(vehicle(v3, within=within))
    mouse, smelt = sim["Entity_1"], sim.record("Neuron_1")
    sim.run(1)
    assert (mouse.x, mouse.y, mouse.heading) == (81, 80, 359.5)
    sim.run(2)
    assert smelt.values[:, 0] == pytest.approx([0.25, 0.5, 0.505])
    assert (sim.files.report, sim.files.path, sim.world.objects.kind.tolist()) == ([], None, ["swiss"])


def test_only_names_that_clash_get_their_components(v3):
    first, second = (v3.network([v3.neuron("Neuron_1", activation=1, clamped=True), v3.neuron(name)]) for name in "ab")
    path = v3.workspace(
        {"one Network": first, "two Network": second}, ("one Neuron_1 getActivation", "two b setInputValue")
    )
    sim = simgui.load(path)
    assert list(sim.neurons.name) == ["one/Neuron_1", "a", "two/Neuron_1", "b"]
    assert sim["b"].x > sim["a"].x
    sim.run(1)
    assert sim["b"].activation == 1


@pytest.mark.parametrize(("plays", "seen"), [(True, [[-1, 0], [0, 0.5], [1, 1]]), (False, [[-1, 0]] * 3)])
def test_a_table_starts_at_its_current_row(v3, plays, seen):
    parts = {"net Network": v3.network(groups=[v3.group("G", v3.neuron("a"), v3.neuron("b"))])}
    parts["data DataWorld"] = v3.table((1, 1), (-1, 0), (0, 0.5), currentRow=1, iterationMode=plays)
    sim = simgui.load(v3.workspace(parts, ("data table getVectorCurrentRow", "net NeuronGroup:G setInputValues")))
    trace = sim.record(sim["G"].neurons)
    sim.run(3)
    assert trace.values.tolist() == seen


def test_plots_texts_and_lessons_come_over_and_are_saved(v3, tmp_path):
    label = "<textList><Text><text>a &lt; b</text><x>5</x></Text></textList>"
    lesson = """<html><title>No</title><script>run()</script><h1>Lab&nbsp;1</h1>Read <a href="https://example.org">this</a>.
        <img src="https://example.org/cell.png"><ol><li>Press
        play<li>Watch</ol><![odd"""
    parts = {"net Network": v3.network([v3.neuron("a"), v3.neuron("b")], [v3.synapse(1, 2, 1)], (), label)}
    parts |= {"line TimeSeriesPlot": "", "map Projection": "", "doc DocViewer": lesson}
    couplings = [("net a getActivation", "line - setValue 0"), ("net Synapse_12 getStrength", "line - setValue 1")]
    simgui.load(v3.workspace(parts, *couplings, ("net b getActivation", "map - addPoint"))).save(tmp_path / "ours.net")
    sim = simgui.load(tmp_path / "ours.net")
    assert sim.notes[:4] == ["Lab 1", "Read this (https://example.org).", "1. Press play", "2. Watch"]
    assert "cell.png" in sim.notes[-1]
    assert sim.model.texts["text"].tolist() == ["a < b"]
    assert [subject.table for subject in sim.model[PLOTS][0].subjects] == ["neurons", "links"]
    assert (sim.gauge.on, sim.gauge.names) == (True, ["b"])


def test_unknown_components_sensors_and_couplings_are_named(v3):
    parts = {"net Network": v3.network([v3.neuron("a")]), "chat TextWorld": "\0", "spare OdorWorld": v3.world()}
    parts |= {"world OdorWorld": v3.world(v3.element("TileSensor", id="Sensor_2")), "empty BarChart": ""}
    couplings = [
        (end, "net a setInputValue") for end in ("world Agent_1:sensor:Sensor_2 getValue", "chat word getWord")
    ]
    report = " ".join(simgui.load(v3.workspace(parts, *couplings)).files.report)
    for name in ("TextWorld", "chat", "spare", "TileSensor", "Sensor_2 getValue", "word getWord", "empty"):
        assert name in report


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"contents.xml": "<ArchivedWorkspace/>"}, "not a supported kind of file: it is from Simbrain 4"),
        ({"essay.txt": ""}, "not a supported kind of file: it is a zip archive, but no Simbrain workspace"),
        ({"contents.xml": "<Workspace>"}, "contents.xml: is damaged XML"),
        ({str(n): "" for n in range(2001)}, "limit of 2,000 members"),
        ({"contents.xml": " " * 2_000_000}, "limit of 1 MB"),
    ],
)
def test_archives_that_are_refused(tmp_path, monkeypatch, members, message):
    monkeypatch.setattr(markup, "MAX_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(FileError, match=message):
        simgui.load(tmp_path / "a.zip")


def test_a_component_is_looked_for_in_the_archive_alone(v3, tmp_path):
    outside = v3.file(v3.network([v3.neuron("a")]))
    entry = v3.element("Component", className="NetworkComponent", uri=outside)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("contents.xml", v3.element("Workspace", v3.element("archivedComponents", entry)))
    with pytest.raises(FileError, match="missing from the archive"):
        simgui.load(tmp_path / "a.zip")


def test_xml_that_is_refused(v3):
    chain = [f'<Neuron reference="../Neuron[{n + 2}]"/>' for n in range(21)] + [v3.neuron("a")]
    for text, message in {
        '<!DOCTYPE a [<!ENTITY b SYSTEM "part.xml">]><a>&b;</a>': "DOCTYPE",
        "<a>" * 2001: "limit of 2,000 levels",
        "<a>" + "<b/>" * 2_000_000: "limit of 2,000,000 XML elements",
        v3.network(chain): "limit of 20",
        v3.network(['<Neuron reference="."/>']): "circular",
        v3.network(['<Neuron reference="../../../../x"/>']): "refers to something that is not there",
        v3.network([v3.neuron("a", activation="NaN")]): "activation should be a finite number",
        v3.network((), (), (), "<networkModels/>"): "Simbrain 4",
        v3.network([v3.neuron("a")], [v3.synapse(1, 1, 0.5, delay=10**8)]): "delay: .* is too long",
        "<world><planet/></world>": "not a supported kind",
    }.items():
        with pytest.raises(FileError, match=message):
            simgui.load(v3.file(text))


def test_references_cannot_multiply_a_file_past_the_limit(v3, monkeypatch):
    monkeypatch.setattr(markup, "MAX_ELEMENTS", 5000)
    rows = v3.numbers("list", *range(100)) + '<list reference="../list"/>' * 100
    with pytest.raises(FileError, match="limit of 5,000"):
        simgui.load(v3.workspace({"data DataWorld": f"<Table><rowData>{rows}</rowData></Table>"}))


def test_a_damaged_archive_opens_or_is_explained(v3):
    path, chance = vehicle(v3), random.Random(1)
    whole, refused = path.read_bytes(), 0
    for _ in range(150):
        place = chance.randrange(4, len(whole))
        path.write_bytes(whole[:place] + chance.randbytes(1) + whole[place + chance.choice((1, 1, 9999)) :])
        try:
            assert len(simgui.load(path).neurons) == 2
        except SimguiError:
            refused += 1
    assert refused > 100


def test_the_creature_that_an_import_adds_takes_no_name_from_the_file(v3):
    sim = simgui.load(v3.file(v3.network([v3.neuron("creature1")], (), [v3.group("creature", v3.neuron("a"))])))
    assert (len(sim["creature"]), sim.world.creature.name) == (1, "creature (2)")
