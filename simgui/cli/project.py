"""`simgui project`"""

from argparse import Namespace

from simgui.cli.files import STANDARD_OUTPUT, require_destination, write
from simgui.cli.terminal import progress, tell
from simgui.formats.sheets import read_points, sheet_text
from simgui.gauge import sammon
from simgui.wording import counted


def execute(options: Namespace) -> None:
    require_destination(options.csv, options.points, kind="table")
    sheet = read_points(options.points)
    for note in sheet.notes:
        tell(note)
    with progress("Projecting", None):
        projection = sammon(sheet.values)
    if options.csv is not None:
        write(options.csv, sheet_text(["x", "y"], projection.coordinates, sheet.labels))
    points, dimensions = sheet.values.shape
    summary = f"{counted(points, 'point')}, {counted(dimensions, 'dimension')}, stress {projection.stress:.6g}"
    (tell if options.csv == STANDARD_OUTPUT else print)(summary)
