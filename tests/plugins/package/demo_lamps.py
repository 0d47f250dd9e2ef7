"""A plug-in with a table, a section and a field of its own."""

from simgui import environments, rules
from simgui.model.parts import Fields, TablePart
from simgui.model.sections import Section
from simgui.spec import Spec, param


class LampRow(Spec):
    name: str = param(..., "What it is called.")
    brightness: float = param(1.0, "How bright it is now.", live=True)


class Lighting(Spec):
    kept: float = param(0.5, "The share of its brightness that a lamp keeps in a step.")


class Tinted(Spec):
    tint: str = param("", "Its colour.", cosmetic=True)


LAMPS = TablePart("lamps", "lamp", LampRow, 100, in_world=True)
LIGHTING = Section("lighting", Lighting(), bears_on_run=True, in_world=True)
TINTS = Fields("tints", "neurons", Tinted, after="label")


@rules.operator(writes="brightness", adds="total")
def fade(brightness, kept, total):
    for i in range(len(brightness)):
        brightness[i] *= kept
        total[0] += brightness[i]


class Room(environments.Environment):
    """Its lamps fade, and their light is the reward."""

    kind, episodic = "room", False

    def lower(self, context):
        model = context.model
        context.close.append((fade, (model[LAMPS]["brightness"], model[LIGHTING].kept, model.episode["total"])))
