"""Files to damage that are made afresh: trained networks with each kind of data, and the data that people bring."""

import zipfile

import numpy as np
import openpyxl
from PIL import Image

import simgui
from simgui import labs, training
from simgui.formats import native

_ROWS = [["run", "light", "colour", "answer"]] + [
    [f"r{row // 3}", row * 7 % 5 / 4, ("red", "blue")[row % 2], ("", "", "go", "", "", "stay")[row % 6]]
    for row in range(18)
]


def _pictures():
    return np.random.default_rng(0).random((10, 4, 4)).round(2)


def _trained(sim, plots, **layer):
    simgui.build_network(sim, units=3, **layer)
    simgui.train(sim, steps=2)
    for kind in plots:
        sim.plots.add(kind)
    return sim


def convolutional(path):
    simgui.use_images(sim := simgui.Simulation(seed=1), _pictures(), ["a", "b"] * 5)
    _trained(sim, ["receptive-fields", "similarity"], kind="convolutional", maps=2)
    training.keep_scoring(sim)
    sim.save(path)


def reservoir(path):
    simgui.use_sequences(sim := simgui.Simulation(seed=1), _pictures()[..., :2], _pictures()[..., 2:3])
    _trained(sim, ["cluster-tree"], kind="reservoir").save(path)


def words(path):
    simgui.use_text(sim := simgui.Simulation(seed=1), "Cats nap. Dogs nap. Dogs bark. Cats see dogs. Dogs see cats.")
    _trained(sim, ["cluster-tree"]).save(path)


def classifier(path):
    simgui.use_table(sim := simgui.Simulation(seed=1), _pictures()[:, 0, :2], ["a", "b"] * 5)
    _trained(sim, []).plots.add("decision-regions", resolution=4)
    sim.save(path)


def steps(path):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in _ROWS), encoding="utf-8")


def workbook(path):
    book = openpyxl.Workbook()
    for row in _ROWS:
        book.active.append(row)
    book.save(path)


def story(path):
    path.write_text(training.grammar_text(12), encoding="utf-8")


def photo(path):
    Image.fromarray((_pictures()[:3].T * 255).astype(np.uint8)).save(path)


def scan(path):
    Image.fromarray((_pictures()[0] * 65535).astype(np.uint16)).save(path)


def handins(path):
    text = native.network_text(labs.student_copy(simgui.load("lab-logic-gates")).model)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Student One_1_assignsubmission_file/lab.net", text)


MAKERS = {
    "convolutional.net": convolutional,
    "reservoir.net": reservoir,
    "words.net": words,
    "classifier.net": classifier,
    "steps.csv": steps,
    "steps.xlsx": workbook,
    "story.txt": story,
    "photo.png": photo,
    "photo.jpg": photo,
    "photo.gif": photo,
    "scan.tif": scan,
    "handins.zip": handins,
}


def made(name, folder):
    (folder := folder / "whole").mkdir(exist_ok=True)
    MAKERS[name](folder / name)
    return folder / name
