"""`simgui examples`"""

import textwrap
from argparse import Namespace

import simgui.simulation  # noqa: F401 (declares the kinds of plot that a file may name)
from simgui import formats
from simgui.cli.terminal import counted
from simgui.formats import examples

_SUMMARY_WIDTH = 80


def execute(options: Namespace) -> None:
    kinds = {"network": examples.networks(), "world": examples.worlds()}
    width = max((len(name) for bundled in kinds.values() for name in bundled), default=0)
    for kind, bundled in kinds.items():
        for name, path in bundled.items():
            model = formats.read(path).model
            summary = model.notes[0].partition(". ")[0] if model.notes else counted(len(model.objects), "object")
            print(
                f"{name:{width}}  {kind:7}  {textwrap.shorten(summary.rstrip('.'), _SUMMARY_WIDTH, placeholder='...')}"
            )
