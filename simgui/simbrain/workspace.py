"""Simbrain 3's workspace: a zip with a table of contents, and a file for each component."""

from simgui import progress
from simgui.errors import FileError
from simgui.simbrain import lesson, markup
from simgui.simbrain.archive import CONTENTS, Archive
from simgui.simbrain.couplings import Component, Couplings, Scene
from simgui.simbrain.draft import Draft, Plot
from simgui.simbrain.lines import inside
from simgui.simbrain.markup import Node
from simgui.simbrain.network3 import Network
from simgui.simbrain.odor_worlds import add_world
from simgui.simbrain.report import FURTHER_WORLD, UPDATE_ACTION
from simgui.simbrain.tables import add_table, rows_of

MAX_COMPONENTS = 500
VERSION_4 = "is not a supported kind of file: it is from Simbrain 4; open a file from Simbrain 3 or earlier"
_PLOTS = {
    "TimeSeriesPlot": "time-series",
    "BarChart": "bars",
    "PieChart": "bars",
    "Histogram": "histogram",
    "RasterPlot": "raster",
    "ScatterPlot": "xy",
    "Projection": "gauge",
}


def add_workspace(content: bytes, draft: Draft) -> None:
    """Add the components and couplings of the zip archive `content` to the draft."""
    archive = Archive(content, draft.budget)
    with inside(CONTENTS):
        contents = markup.parse(archive.read(CONTENTS), draft.budget)
    if contents.tag == "ArchivedWorkspace":
        raise FileError(VERSION_4)
    if contents.tag != "Workspace":
        raise FileError("is not a supported kind of file: it is a zip archive, but no Simbrain workspace")
    entries, couplings = contents["archivedComponents"].items(), contents["archivedCouplings"].items()
    if len(entries) > MAX_COMPONENTS:
        raise FileError(f"has more than the limit of {MAX_COMPONENTS} components")

    # There is room for one world, so one that is coupled goes first.
    coupled = {end.text("parentComponentRef") for coupling in couplings for end in coupling.items()}
    entries.sort(key=lambda entry: _kind(entry) == "OdorWorld" and entry.text("uri") not in coupled)
    components = {}
    for done, entry in enumerate(entries):
        with inside(entry.text("uri")), progress.part(done / len(entries), (done + 1) / len(entries)):
            components[entry.text("uri")] = _component(entry, archive, draft)
    draft.latency = 1
    Couplings(components, draft).add_all(couplings)
    for action in contents["archivedActions"].items():
        if (update := action["updateAction"]).kind != "updateallbuffered":
            draft.report.add(UPDATE_ACTION, update.title)


def _kind(entry: Node) -> str:
    return entry.text("className").rpartition(".")[2].removesuffix("Component")[:100]


def _component(entry: Node, archive: Archive, draft: Draft) -> Component:
    kind, uri = _kind(entry), entry.text("uri")
    name = draft.component(entry.text("name", kind))
    title = name.removesuffix(".xml")

    def root() -> Node:
        return markup.parse(archive.read(uri), draft.budget)

    if kind == "Network":
        return Network(root(), name, draft)
    if kind == "OdorWorld" and draft.world is None:
        return Scene(add_world(root(), name, draft))
    if kind == "DataWorld":
        table = root()
        rows, plays = rows_of(table["rowData"]), table.flag("iterationMode")
        return add_table(draft, title, rows, table.number("currentRow"), plays=plays)
    if kind in _PLOTS:
        if kind == "PieChart":
            draft.report.add("A pie chart is shown as bars", name)
        draft.plots.append(Plot(_PLOTS[kind], title, [], []))
        return draft.plots[-1]
    if kind == "DocViewer":
        draft.notes += lesson.paragraphs(archive.read(uri), draft.report)
    elif kind == "OdorWorld":
        draft.report.add(FURTHER_WORLD, name)
    else:
        draft.report.add(f"The component {kind} has no counterpart, and is left out", name)
    return None
