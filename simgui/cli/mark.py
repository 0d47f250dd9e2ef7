"""`simgui mark`"""

from argparse import Namespace

from simgui.cli.files import STANDARD_OUTPUT, matching, require_destination, write
from simgui.cli.terminal import printable, progress, tell
from simgui.experiments.tables import aligned, cell_text
from simgui.labs.marking import mark
from simgui.progress import followed
from simgui.wording import counted

_SHOWN, _NOTCHES = ("student", "score", "out_of", "problem"), 1000


def execute(options: Namespace) -> None:
    """A broken hand-in is a row with a problem, and no failure of the command."""
    sources = matching(options.handins)
    require_destination(options.csv, options.lab, *sources, kind="table")
    with (
        progress("Marking", _NOTCHES) as show,
        followed(lambda share: show(round(share * _NOTCHES)) if share else None),
    ):
        marks = mark(options.lab, *sources, workers=options.workers)
    if options.csv is None:
        rows = zip(*(marks[heading] for heading in _SHOWN), strict=True)
        print(*aligned([_SHOWN, *([printable(cell_text(cell)) for cell in row] for row in rows)]), sep="\n")
    elif options.csv == STANDARD_OUTPUT:
        write(options.csv, marks.csv())
    else:
        marks.save(options.csv)
    troubled = sum(map(bool, marks["problem"]))
    tell(f"marked {counted(len(marks), 'hand-in')}" + f", {troubled:,} with a problem" * bool(troubled))
