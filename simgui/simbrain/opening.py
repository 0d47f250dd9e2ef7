"""Opens Simbrain's workspaces, XML files and lists of files."""

from pathlib import Path

from simgui.environments.smell.parts import CREATURES, OBJECTS, WORLD
from simgui.errors import FileError
from simgui.formats import disk
from simgui.formats.document import Document
from simgui.model import Model
from simgui.model.consistency import require_consistent
from simgui.model.edits import Delete
from simgui.simbrain import classic_network, classic_world, listings, markup, network2, network3, odor_worlds
from simgui.simbrain.assembly import assemble
from simgui.simbrain.draft import Draft, Plot
from simgui.simbrain.lines import inside
from simgui.simbrain.markup import Budget, Node
from simgui.simbrain.report import FURTHER_WORLD
from simgui.simbrain.tables import add_table, csv_rows
from simgui.simbrain.workspace import VERSION_4, add_workspace

_NETWORKS = {"org.simbrain.network.core.Network": network3.Network, "network-panel": network2.Network}
_WORLDS = {
    "org.simbrain.world.odorworld.OdorWorld": odor_worlds.add_world,
    "odor-world": odor_worlds.add_early_world,
    "world": odor_worlds.add_early_world,
}
_FRAMES = ("", "networkFrame", "odorWorldFrame", "dataWorldFrame")


def read_workspace(path: Path) -> Document:
    """Import a Simbrain 3 workspace (`.zip`)."""
    draft = Draft(Budget())
    add_workspace(disk.read_bytes(path, markup.MAX_BYTES), draft)
    return _document(draft, Model(), has_network=True)


def read_markup(path: Path) -> Document:
    """Import an XML file: a network, a world or a Simbrain 2 `.sim`."""
    draft = Draft(Budget())
    root = markup.parse(_content(path, draft), draft.budget)
    if root.tag == "workspace-serializer":
        return read_listing(listings.of_markup(root), path)
    _add_part(root, path.stem, draft)
    return _document(draft, Model(), has_network=root.tag in _NETWORKS)


def read_listing(listing: listings.Listing, sim: Path) -> Document:
    """Import the files in `listing`, which came from the `.sim` at the path `sim`."""
    draft, model, read = Draft(Budget()), Model(), []
    networks: list[tuple[Node, str]] = []
    missing = []
    for frame, listed in listing:
        name = listings.file_name(listed)
        if frame == "gaugeFrame":
            draft.report.add("The gauge starts empty, and watches every neuron", name)
            draft.plots.append(Plot("gauge", name, [], []))
        elif frame not in _FRAMES or not listed:
            draft.report.add("Windows that have no counterpart or no file are left out", f"{frame} {name}".strip())
        elif (path := listings.find(listed, sim)) is None:
            missing.append(listed[:200])
            draft.report.add("Files that are missing, or lie outside the .sim's folder tree, are left out", missing[-1])
        else:
            read.append(path)
            with inside(name):
                model = _add_listed(path, frame, draft, model, networks)
    if missing and not read:
        raise FileError(
            f"lists {missing[0]}, which is missing or lies outside its folder tree; "
            "keep the .sim in its 'simulations' folder, or put its files beside it"
        )
    for root, name in networks:  # last, because their couplings name creatures and tables
        with inside(name):
            _add_part(root, name, draft)
    document = _document(draft, model, has_network=bool(len(model.neurons) or networks or not draft.world))
    document.parts = read
    return document


def _add_listed(path: Path, frame: str, draft: Draft, model: Model, networks: list[tuple[Node, str]]) -> Model:
    """Returns the model to build on: a classic network or world brings its own."""
    content = _content(path, draft)
    if frame == "dataWorldFrame":
        add_table(draft, path.name, csv_rows(content.decode("utf-8-sig", "replace")), plays=False)
    elif content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        root = markup.parse(content, draft.budget)
        networks.append((root, path.stem)) if root.tag in _NETWORKS else _add_part(root, path.stem, draft)
    elif classic_world.recognises(text := content.decode("utf-8-sig", "replace")) and draft.world is None:
        world = _taken_over(classic_world.parse(text), draft)
        draft.world, draft.objects = world[WORLD], [world[OBJECTS].record(id_) for id_ in world[OBJECTS].ids.tolist()]
    elif classic_network.recognises(text) and not len(model.neurons):
        return _taken_over(classic_network.parse(text), draft)
    else:
        draft.report.add("Listed files that are not the one network or world are left out", path.name)
    return model


def _taken_over(document: Document, draft: Draft) -> Model:
    for sentence in document.report:
        draft.report.add(sentence.removesuffix("."))
    model = document.model
    model.notes = ()
    Delete("creatures", model[CREATURES].ids).apply(model)
    return model


def _add_part(root: Node, name: str, draft: Draft) -> None:
    if root.tag in _NETWORKS and not root["networkModels"]:
        if root.tag == "network-panel" and not root["network"]:
            raise FileError("is damaged: it holds no <network>")
        _NETWORKS[root.tag](root, draft.component(name), draft)
    elif root.tag in _WORLDS and not root["tileMap"] and _is_world(root):
        if draft.world is None:
            _WORLDS[root.tag](root, draft.component(name), draft)
        else:
            draft.report.add(FURTHER_WORLD, name)
    elif root["networkModels"] or root["tileMap"]:
        raise FileError(VERSION_4)
    else:
        raise FileError(
            f"is not a supported kind of file: it is XML that holds a <{root.tag[:100]}>, "
            "and not a network or world from Simbrain 3 or earlier"
        )


def _is_world(root: Node) -> bool:
    """Other programs have a <world> too."""
    return root.tag != "world" or not root.children or bool(root["worldEntity"] or root["entity"]["imageName"])


def _content(path: Path, draft: Draft) -> bytes:
    content = disk.read_bytes(path, markup.MAX_BYTES)
    draft.budget.spend_bytes(len(content))
    return content


def _document(draft: Draft, model: Model, *, has_network: bool) -> Document:
    assemble(draft, model)
    require_consistent(model)
    return draft.report.document(model, has_network=has_network, has_world=draft.world is not None)
