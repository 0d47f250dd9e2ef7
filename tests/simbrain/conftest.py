import zipfile

import pytest

CORE = "org.simbrain.network.core"


def element(tag, *children, kind="", **fields):
    inside = "".join(
        f"<{name}>{str(value).lower() if isinstance(value, bool) else value}</{name}>" for name, value in fields.items()
    )
    return f"<{tag}" + (f' class="org.example.{kind}"' if kind else "") + f">{''.join(children)}{inside}</{tag}>"


class Version3:
    """Writes small files in Simbrain 3's format."""

    element = staticmethod(element)

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def neuron(name, rule="LinearRule", activation=0, clamped=False, x=0, priority=0, polarity="BOTH", **parameters):
        rule = element("updateRule", kind=rule, **parameters)
        return element(
            "Neuron",
            rule,
            id=name,
            activation=activation,
            clamped=clamped,
            x=x,
            y=0,
            updatePriority=priority,
            polarity=polarity,
        )

    @staticmethod
    def synapse(source, target, strength, rule="StaticSynapseRule", learning=None, *more, **fields):
        """Between loose neurons, counted from 1."""
        ends = (
            f'<{end} reference="../../../neuronList/Neuron[{n}]"/>'
            for end, n in (("source", source), ("target", target))
        )
        rule = element("learningRule", kind=rule, **learning or {})
        return element("Synapse", *ends, rule, *more, id=f"Synapse_{source}{target}", strength=strength, **fields)

    @staticmethod
    def group(name, *neurons, tag="NeuronGroup", **fields):
        listed = element("java.util.concurrent.CopyOnWriteArrayList", "<default/><int>9</int>", *neurons)
        return element(tag, element("neuronList", listed), id=name, **fields)

    @staticmethod
    def network(neurons=(), synapses=(), groups=(), *more, **fields):
        lists = {"neuronList": neurons, "synapseList": synapses, "groupList": groups}
        return element(f"{CORE}.Network", *(element(tag, *items) for tag, items in lists.items()), *more, **fields)

    @staticmethod
    def numbers(tag, *values):
        return element(tag, *(f"<double>{value}</double>" for value in values))

    def world(self, *sensors):
        """A mouse at (80, 80) that faces east, and cheese 100 ahead that is smelt from 200 away."""
        nose = element("SmellSensor", self.numbers("currentValue", 0.25), id="Sensor_1", theta=0, radius=0)
        legs = (
            element("StraightMovement", id="Effector_1", scalingFactor=2),
            element("Turning", id="Effector_2", direction=-1),
        )
        parts = element("sensors", nose, *sensors), element("effectors", *legs)
        mouse = element("RotatingEntity", *parts, name="Agent_1", id="Entity_1", x=80, y=80, heading=0)
        smell = element(
            "smellSource", self.numbers("stimulusVector", 1, 0.5), decayFunction="LINEAR", stimulusDispersion=200
        )
        picture = "<animation><imageNames><string>static/Swiss.gif</string></imageNames></animation>"
        cheese = element("BasicEntity", picture, smell, id="Entity_2", x=184, y=84)
        return element(
            "org.simbrain.world.odorworld.OdorWorld", element("entityList", mouse, cheese), width=300, height=250
        )

    def table(self, *rows, **fields):
        return element("NumericTable", element("rowData", *(self.numbers("list", *row) for row in rows)), **fields)

    def file(self, text, name="part.xml"):
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name

    def workspace(self, components, *couplings, within=""):
        """`components` maps "name Kind" to content. A coupling is two ends such as "net Neuron_1 getActivation [0]"."""

        def end(tag, component, key, method, *index):
            arguments = element("argumentValues", int=index[0]) if index else ""
            return element(
                tag, arguments, parentComponentRef=f"c/{component}", baseObjectKey=key, methodBaseName=method
            )

        listed = [
            element("Component", className=f"org.example.{kind}Component", name=name, uri=f"c/{name}")
            for name, kind in map(str.split, components)
        ]
        joined = [
            element("Coupling", end("archivedProducer", *a.split()), end("archivedConsumer", *b.split()))
            for a, b in couplings
        ]
        with zipfile.ZipFile(self.folder / "course.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            contents = element(
                "Workspace", element("archivedComponents", *listed), element("archivedCouplings", *joined)
            )
            archive.writestr(f"{within}contents.xml", contents)
            for key, content in components.items():
                archive.writestr(f"{within}c/{key.split()[0]}", content)
        return self.folder / "course.zip"


@pytest.fixture
def v3(tmp_path):
    return Version3(tmp_path)
