"""Damages real files in ways that keep their structure, and checks what each reader makes of the result."""

import copy
import itertools
import math
import re
import shutil
import tomllib
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import tomli_w

import simgui
from simgui import labs, progress
from simgui.errors import SimguiError
from simgui.experiments.evolution import Evolution
from simgui.formats import native, sheets
from simgui.formats.packing import pack, unpack
from simgui.labs import handins
from simgui.model import Model
from simgui.spec import Choice, plain
from tests.simulation.monkey import run, same, text
from tests.simulation.whims import EXTREMES, WORDS, Whims

FIXTURES = Path(__file__).parents[1] / "fixtures"
_NUMBERS = [0, 1, -1, 2, 3, 7, 1000, 2**31, 2**63, 0.5, *EXTREMES]
_TOKENS = [*map(str, _NUMBERS), *WORDS, "9" * 400, "NaN", "-Infinity", "true", "null", '"', ";", "\t", "\ufeff", "²"]
_PACKED = re.compile(r"[biuf]\d:")


def samples():
    return sorted(
        path for path in FIXTURES.rglob("*.*") if path.suffix not in (".npz", ".json")
    )  # those hold peers' results


def try_one(sample, seed, folder, look=lambda sim: None):
    """Returns whether the damaged file was accepted. Any error but our own is passed on."""
    whims, path = Whims(seed), folder / sample.name
    for listed in sample.parent.glob(f"{sample.stem}.*") if sample.suffix == ".sim" else ():
        shutil.copyfile(listed, folder / listed.name)
    damage(sample, path, whims)
    try:
        if check := _CHECKS.get(sample.name) or _CHECKS.get(sample.suffix):
            return check(path)
        return _check_paste(path) if sample.suffix == ".net" and whims.chance(0.2) else _check_file(path, look)
    except Exception as error:
        error.add_note(f"{sample.name}, seed {seed}")
        raise


def _check_table(path):
    uses = simgui.use_table, partial(simgui.use_sequences, trial="run")
    return any([_check_sheet(path), *(_check_examples(use, path) for use in uses)])


def _check_picture(path):
    for label in "ab":
        (folder := path.parent / f"pictures-{path.suffix[1:]}" / label).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.name)
    return _check_examples(simgui.use_images, folder.parent)


def _check_examples(use, path):
    sim = simgui.Simulation()
    before = text(sim)
    try:
        use(sim, path)
    except SimguiError:
        same(before, text(sim), "refused examples changed something")
        return False
    with suppress(SimguiError):
        simgui.build_network(sim, units=2)
    return _check_simulation(sim)


def _check_handins(path):
    try:
        sims = [simgui.Simulation(model=handin.document().model) for handin in handins.find([path])]
    except SimguiError:
        return False
    return all(map(_check_simulation, sims))


def _check_sheet(path):
    try:
        sheet = sheets.read_sheet(path)
    except SimguiError:
        return False
    assert np.isfinite(sheet.values).all() and sheet.values.shape[1] == len(sheet.names)
    again = sheets.parse_sheet(sheets.sheet_text(sheet.names, sheet.values, sheet.labels))
    assert np.array_equal(again.values, sheet.values)
    return True


def _check_paste(path):
    sim = simgui.Simulation()
    before = text(sim)
    try:
        sim.paste(path.read_text(encoding="utf-8", errors="replace"), (0, 0))
    except SimguiError:
        same(before, text(sim), "a refused paste changed something")
        return False
    return _check_simulation(sim)


def _check_file(path, look):
    try:
        sim = simgui.load(path)
    except SimguiError:
        return False
    _check_simulation(sim)
    look(sim)
    return True


def _check_simulation(sim):
    sim.engine.interpreted = True
    run(sim, 2 if sim.link_count < 20_000 else 0)
    for use in (*(plot.numbers for plot in sim.plots), *(partial(use, sim) for use in _USES)):
        with suppress(SimguiError, progress.Cancelled), progress.followed(_patience()):
            use()
    saved = text(sim)
    same(saved, native.network_text(native.parse(saved).model), "the saved file differs")
    return True


def _patience():
    """A damaged file may ask for any amount of work, which must then stop when it is told to."""
    reports = itertools.count()

    def hear(share):
        if next(reports) > 200:
            raise progress.Cancelled

    return hear


def _check_steps(sim):
    for step in range(len(labs.lab_of(sim).steps)):
        labs.check(sim, step + 1)


def _evolve(sim):
    if Evolution.kept_in(sim):
        simgui.evolve(sim, workers=1, progress=lambda done: True)


_USES = (
    labs.student_copy,
    simgui.value_map,
    partial(simgui.train, steps=1, trials=2),
    simgui.predict,
    _check_steps,
    _evolve,
)
_CHECKS = {
    "handins.zip": _check_handins,
    ".csv": _check_table,
    ".xlsx": _check_table,
    ".txt": partial(_check_examples, simgui.use_text),
    **dict.fromkeys((".png", ".jpg", ".gif", ".tif"), _check_picture),
}


def damage(sample, path, whims):
    if not zipfile.is_zipfile(sample):
        path.write_bytes(_damaged(sample.read_bytes(), whims))
        return
    with zipfile.ZipFile(sample) as source, zipfile.ZipFile(path, "w") as target:
        victim = whims.choice(source.namelist())
        for name in source.namelist():
            target.writestr(name, _damaged(source.read(name), whims) if name == victim else source.read(name))
    if whims.chance(0.2):
        path.write_bytes(_damaged_bytes(path.read_bytes(), whims))


def _damaged(data, whims):
    if whims.chance(0.05) or b"\0" in data:
        return _damaged_bytes(data, whims)
    content = data.decode(errors="replace")
    if whims.chance(0.9):
        with suppress(tomllib.TOMLDecodeError):
            return _damaged_toml(tomllib.loads(content), whims).encode()
        with suppress(ElementTree.ParseError):
            return _damaged_xml(ElementTree.fromstring(data), whims)
    return damaged_text(content, whims).encode()


def _damaged_bytes(data, whims):
    cut = whims.randrange(len(data) + 1)
    return data[:cut] + (whims.randbytes(2) + data[cut + 2 :] if whims.chance(0.7) else b"")


def damaged_text(content, whims):
    parts = re.split(whims.choice([r"([^\w.]+)", r"([^\w.]+)", r"(\n)"]), content)
    for _ in range(whims.randint(1, 3)):
        place = whims.randrange(len(parts))
        parts[place] = whims.choice([whims.choice(_TOKENS), whims.choice(parts), parts[place] * 2, ""])
    return "".join(parts)


def _damaged_xml(root, whims):
    pairs = [(parent, child) for parent in root.iter() for child in parent]
    by_tag = {}
    for pair in pairs:
        by_tag.setdefault(pair[1].tag, []).append(pair)
    for _ in range(whims.randint(1, 3) if pairs else 0):
        (parent, child), other = whims.choice(whims.choice(list(by_tag.values()))), whims.choice(pairs)[1]
        if whims.chance(0.2) and child in parent:
            parent.remove(child) if whims.chance(0.6) else parent.append(copy.deepcopy(child))
        elif child.attrib:
            name = whims.choice(list(child.attrib))
            child.set(name, whims.choice([other.get(name, ""), damaged_text(child.get(name), whims)]))
        else:
            child.text = whims.choice([whims.choice(_TOKENS), other.text])
    return ElementTree.tostring(root)


def _damaged_toml(content, whims):
    for _ in range(whims.choice([1, 1, 2]) if content else 0):
        places = _places(content)
        alike = whims.choice(list(places.values()))  # so that a rare key is as likely as a common one
        holder, key = whims.choice(alike)
        if whims.chance(0.12):
            del holder[key]
        elif isinstance(holder[key], dict) and whims.chance(0.7):
            holder[key] |= _more_settings(holder[key], whims)
        elif len(alike) > 1 and whims.chance(0.4):
            other, its_key = whims.choice(alike)
            holder[key] = copy.deepcopy(other[its_key])
        else:
            holder[key] = _damaged_value(holder[key], whims)
    return tomli_w.dumps(content)


def _places(value, name="", found=None):
    """Every value's container and key, by what it is called."""
    found = {} if found is None else found
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        own = key if isinstance(key, str) else name + "[]"
        found.setdefault(own, []).append((value, key))
        _places(value[key], own, found)
    return found


def _more_settings(line, whims):
    """Settings of a declaration that this line could be."""
    kinds = [family.kinds.get(str(line.get("kind"))) for family in Choice.__subclasses__()]
    tables = [table.schema for table in Model().tables.values()]
    fitting = [schema for schema in tables if line and next(iter(line)) in schema.model_fields]
    if not (schemas := [kind for kind in kinds if kind] or fitting):
        return {}
    settings = whims.settings(whims.choice(schemas))
    return {name: plain(tuple(value) if isinstance(value, list) else value) for name, value in settings.items()}


def _damaged_value(value, whims):
    if whims.chance(0.15):
        return whims.choice([*_NUMBERS, "word", "none", True, [], [[]], [1], {}, {"count": 3}, "f8:", "i4:AQAAAA=="])
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return whims.choice([*_NUMBERS, value + 1, value - 1, -value])
    if isinstance(value, list):
        return whims.choice([value[1:], value[:-1], value[::-1], value + copy.deepcopy(value[-1:])])
    if isinstance(value, str) and _PACKED.match(value):
        return str(pack(_damaged_array(unpack(value, "").copy(), whims)))
    return damaged_text(value, whims) if isinstance(value, str) else {}


def _damaged_array(array, whims):
    with np.errstate(all="ignore"):
        if not len(array) or whims.chance(0.5):
            recast = array.astype(whims.choice(["b1", "u1", "i8", "f4", "f8"]).replace("b1", "?"))
            return whims.choice([array[:0], array[:1], array[1:], array[::-1], np.tile(array, 2), recast])
        number = whims.choice([*_NUMBERS, len(array), math.nan])
        array[whims.randrange(len(array))] = np.array(float(number)).astype(array.dtype)
        return array
