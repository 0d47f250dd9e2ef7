import pytest

import simgui
from simgui import formats
from simgui.errors import FileError


@pytest.fixture
def world_file(tmp_path):
    def write(text):
        (tmp_path / "old.wld").write_bytes(text.encode())
        return tmp_path / "old.wld"

    return write


def test_objects_and_the_fixed_settings(world_file):
    path = world_file("Gouda&100&35&|4|2|0\r\n\r\nBluecheese & 250 & 260 & |0|0|6|\r\n")
    document = formats.read(path)
    assert (document.has_network, document.imported, document.report) == (False, True, [])
    world = simgui.load(path).world
    assert world.objects.kind.tolist() == ["gouda", "blue-cheese"]
    assert (world.width, world.height, world.increment, world.creature.x, world.creature.y) == (300, 300, 5, 100, 100)
    assert world.creature.smell()[:3].tolist() == [2, 1, 0]  # 65 away is halfway from near to far


def test_differences_are_reported(world_file):
    sim = simgui.load(world_file("Bell&350&20&|1"))
    assert (sim.world.objects[0].kind, sim.world.width) == ("bell", 350)
    assert len(sim.files.report) == 2
    assert "(Bell)" in sim.files.report[0]


def test_it_is_saved_as_ours_under_another_name(world_file, tmp_path):
    sim, path = simgui.Simulation(), world_file("Fish&10&20&|1|2")
    sim.world.open(path)
    with pytest.raises(FileError, match="another name"):
        sim.world.save(path)
    sim.world.save(tmp_path / "new.wld")
    assert simgui.load(tmp_path / "new.wld").world.objects[0].signature == (1, 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [("Fish&10&|1", "should give type"), ("Fish&ten&2&|1", "x: .*'ten'"), ("Fish&1&2&|1|?", "signature.2")],
)
def test_a_mistake_names_its_line(world_file, line, message):
    with pytest.raises(FileError, match=rf"old\.wld: line 2: {message}"):
        formats.read(world_file(f"Gouda&1&2&|1\n{line}"))
