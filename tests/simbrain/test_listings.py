"""Simbrain 2's files, the XML worlds of 2004, and the .sim files that list them."""

import math

import pytest

import simgui
from simgui.errors import FileError

TYPES = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
FILES = {
    "networks/seek.net": f"""<?xml version="1.0"?><network-panel {TYPES}><network>
        <neuron id="nose" xsi:type="linear-neuron" slope="2" bias="0.1" upperBound="9">
          <sensoryCoupling type="OdorWorld" agent="Pip"><sensor-array>Left</sensor-array><sensor-array>2</sensor-array>
          </sensoryCoupling></neuron>
        <neuron id="cue" xsi:type="linear-neuron" x="40" y="0">
          <sensoryCoupling type="DataWorld" world="cues.csv"><sensor-array>2</sensor-array></sensoryCoupling></neuron>
        <neuron id="legs" xsi:type="clamped-neuron" activation="2" x="80" y="0">
          <motorCoupling type="OdorWorld" agent="Pip"><command-array>Backward</command-array></motorCoupling></neuron>
        <neuron id="odd" xsi:type="unheard-of-neuron" x="120" y="0">
          <sensoryCoupling type="VisionWorld"><sensor-array>7</sensor-array></sensoryCoupling></neuron>
        <synapse src="cue" tar="second" strength="1" xsi:type="hebbian" learningRate="0.5"/>
        <sub-net id="contest" xsi:type="winner-take-all">
          <neuron id="first" xsi:type="linear-neuron" x="0" y="50"/>
          <neuron id="second" xsi:type="linear-neuron" x="40" y="50"/>
        </sub-net></network><pnode neuron="nose" x="-40" y="0"/></network-panel>""",
    "worlds/yard.wld": f"""<odor-world {TYPES} worldWidth="250" useLocalBounds="true">
        <worldEntity xsi:type="odor-world-agent" name="Pip" x="100" y="100" orientation="0" movementIncrement="3"
          whiskerAngle="{math.pi / 2}" whiskerLength="20"/>
        <worldEntity imageName="Gouda.gif" x="100" y="30" edible="true" bitesToDie="4" resurrectionProb="0.05">
          <stimulus decayFunction="Quadratic" dispersion="100"><stimulusVector>0,2</stimulusVector></stimulus>
        </worldEntity>
        <worldEntity xsi:type="wall" x="200" y="10" width="5" height="80"/></odor-world>""",
    "worlds/cues.csv": '# cues\n\n0,"0.5"\n1,0\n',
    "networks/old.net": "n0,0,0,1,false,Linear,None,0,0,9,1,0,0,1,0,0\n",
    "worlds/old.xml": """<world><entity><imageName>Fish.gif</imageName><x>100</x><y>160</y><stim>4,0</stim>
        <decayFunction>Linear</decayFunction><dispersion>80</dispersion></entity></world>""",
    "sims/old.sim": "/simulations/networks/old.net\r\n\\simulations\\worlds\\old.xml\r\n",
}


def listing(*frames):
    return "<workspace-serializer>{}</workspace-serializer>".format(
        "".join(f'<{kind}Frame path="{path}"/>' for kind, path in frames)
    )


@pytest.fixture
def tree(tmp_path):
    frames = ("network", "networks/seek.net"), ("odorWorld", "worlds/yard.wld"), ("dataWorld", "worlds/cues.csv")
    lab = listing(*((kind, f"./simulations/{path}") for kind, path in frames), ("textWorld", "talk.xml"))
    for name, text in (FILES | {"sims/deep/lab.sim": lab}).items():
        (tmp_path / "simulations" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "simulations" / name).write_text(text)
    return tmp_path / "simulations"


def test_a_version_2_simulation_senses_and_acts_within_the_step(tree):
    sim = simgui.load(tree / "sims/deep/lab.sim")
    sim.run(1)
    assert [sim[name].activation for name in ("nose", "cue", "first", "second")] == pytest.approx([3.2, 0.5, 0, 1])
    assert (sim["Pip"].x, sim["Pip"].y, sim.links[0].weight) == (94, 100, 1.25)
    assert sim["cue"].x - sim["nose"].x == 120
    food = sim.world.objects[0].food
    assert (food.bites, food.regrow, len(sim.world.walls), sim.world.width, sim.world.edges) == (4, 20, 4, 250, "stop")
    for name in ("unheard-of-neuron", "odd: VisionWorld 7", "textWorldFrame talk.xml"):
        assert name in " ".join(sim.files.report)


def test_a_network_and_a_world_also_open_one_by_one(tree):
    sim = simgui.load(tree / "networks/seek.net")
    sim.world.open(tree / "worlds/yard.wld")
    sim.run(1)
    assert sim["nose"].activation == pytest.approx(3.2)
    assert "cue: DataWorld 2" in " ".join(sim.files.report)


def test_a_simulation_of_2004(tree):
    sim = simgui.load(tree / "sims/old.sim")
    sim.run(1)
    assert (sim["n0"].activation, sim.world.objects[0].kind, len(sim.world.creatures)) == (1, "fish", 1)


def test_a_later_file_of_2004_has_a_creature_and_a_network_in_xml(tree):
    (tree / "networks/old.net").write_text(f"""<network-panel {TYPES}><network>
        <neuron id="n0" xsi:type="standard-neuron" function="Clamped" inputLabel="1" outputLabel="not_output"/>
        <neuron id="n1" xsi:type="standard-neuron" function="Identity" inputLabel="?" outputLabel="Straight"/>
        <synapse src="n0" tar="n1" xsi:type="standard-synapse" rule="None" strength="0.25"/>
        </network></network-panel>""")
    creature = "<entity><imageName>null</imageName><x>100</x><y>120</y><orientation>0</orientation></entity>"
    (tree / "worlds/old.xml").write_text(FILES["worlds/old.xml"].replace("<world>", f"<world>{creature}"))
    sim = simgui.load(tree / "sims/old.sim")
    sim.run(1)
    assert (sim["n0"].activation, sim["creature"].x, len(sim.world.objects)) == (2, 102.5, 1)
    assert len(sim.files.report) == 1 and "(n1: ?)" in sim.files.report[0]


def test_saving_replaces_none_of_the_listed_files(tree):
    with pytest.raises(FileError, match="save under another name"):
        simgui.load(tree / "sims/old.sim").save(tree / "networks/old.net")


def test_files_beside_a_sim_are_found_and_missing_ones_are_named(tmp_path):
    (tmp_path / "old.net").write_text(FILES["networks/old.net"])
    (tmp_path / "old.sim").write_text(FILES["sims/old.sim"])
    sim = simgui.load(tmp_path / "old.sim")
    assert len(sim.neurons) == 1
    assert "old.xml" in " ".join(sim.files.report)


def test_nothing_outside_the_tree_is_read(tree):
    outside = tree.parent / "private.net"
    outside.write_text(FILES["networks/seek.net"])
    (tree / "networks/link.net").symlink_to(outside)
    for path in (outside, "private.net", "../../private.net", "simulations/../private.net", "networks/link.net"):
        (tree / "sims/bad.sim").write_text(listing(("network", path)))
        with pytest.raises(FileError, match="outside its folder tree"):
            simgui.load(tree / "sims/bad.sim")


@pytest.mark.parametrize(("count", "message"), [(1, "not a supported kind"), (101, "limit of 100 files")])
def test_a_sim_that_lists_itself_or_too_much(tree, count, message):
    (tree / "sims/loop.sim").write_text(listing(*[("network", "loop.sim")] * count))
    with pytest.raises(FileError, match=message):
        simgui.load(tree / "sims/loop.sim")
