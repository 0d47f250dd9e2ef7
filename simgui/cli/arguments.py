"""The commands and their options."""

from argparse import (
    Action,
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NoReturn

from simgui.cli.terminal import tell

COMMANDS = {
    "examples": "List the bundled networks and worlds.",
    "info": "Describe a network or a world.",
    "run": "Run a network without a window.",
    "sweep": "Run a network many times with other parameters and seeds, and measure each run.",
    "evolve": "Breed better versions of a network, and score the best on fresh starts.",
    "train": "Train a network on its task or examples, and score it.",
    "mark": "Mark the hand-ins of a lab.",
    "project": "Lay out the rows of a CSV file in two dimensions, by Sammon's mapping.",
    "render": "Draw a panel as a PNG or SVG picture.",
}
_FILE = "a .net or .wld file, or the name of a bundled example"
_SHARED: dict[str, dict[str, Any]] = {
    "file": {"metavar": "FILE", "help": _FILE},
    "--json": {"action": "store_true", "help": "print one JSON object"},
    "--scheduler": {"metavar": "ADDRESS", "help": "run on the Dask cluster with this scheduler"},
    "--seed": {"metavar": "S", "type": int, "help": "replace the file's seed"},
    "--threads": {
        "metavar": "N",
        "type": int,
        "help": "how many threads step a large network (default: one for each core, up to 8)",
    },
    "--workers": {"metavar": "N", "type": int, "help": "how many processes to use (default: all cores)"},
}
"""The arguments that several commands have."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"{message}; see '{self.prog} --help'")
        self.exit(2)


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("simgui", version("simgui"))
        parser.exit()


def parse(arguments: Sequence[str]) -> Namespace:
    """Without a command's name in front, the arguments are files for the window."""
    if not arguments or arguments[0] not in COMMANDS:
        return _window().parse_args(arguments, Namespace(command="window"))
    command, *rest = arguments
    parser = _Parser(prog=f"simgui {command}", description=COMMANDS[command], allow_abbrev=False)
    if command in _OPTIONS:
        _OPTIONS[command](parser)
    return parser.parse_args(rest, Namespace(command=command))


def _window() -> ArgumentParser:
    listed = "".join(f"  {command:10}{summary}\n" for command, summary in COMMANDS.items())
    parser = _Parser(
        prog="simgui",
        usage="simgui [FILE ...]\n       simgui COMMAND ...",
        description="A neural-network sandbox. Without a command, it opens the window.",
        epilog=f"commands:\n{listed}\n'simgui COMMAND --help' gives a command's options.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("files", metavar="FILE", nargs="*", help=_FILE)
    _shared(parser, "--threads")
    parser.add_argument("--desktop", action="store_true", help="tell errors in a box, as a double-click needs")
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    return parser


def _shared(parser: ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(name, **_SHARED[name])


def _info(parser: ArgumentParser) -> None:
    _shared(parser, "file", "--json")


def _run(parser: ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", help=f"{_FILE}; several give a row of measures each")
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--steps", metavar="N", type=_whole, help="how many steps to run")
    length.add_argument("--seconds", metavar="T", type=float, help="how long to run, in simulated time")
    length.add_argument("--episodes", metavar="N", type=_whole, help="how many episodes to run; --csv has a row each")
    _shared(parser, "--threads")
    parser.add_argument("--world", metavar="WLD", help="run in this world: a file or a bundled example")
    _shared(parser, "--seed")
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        type=_setting,
        action="append",
        default=[],
        help='change something first, as in a=1, a.rule.decay=0.1, "a->b=0.5", world.far=80 or mode=none; repeatable',
    )
    parser.add_argument(
        "--synapse", metavar="SECONDS", type=float, default=0.01, help="smooths ensembles' values (default: 0.01)"
    )
    parser.add_argument(
        "--record",
        metavar="NAME",
        action="append",
        default=[],
        help='a neuron or group, cells.voltage, cells.spikes, "a->b" or creature.x; repeatable '
        "(default: single neurons, ensembles and creatures)",
    )
    parser.add_argument("--csv", metavar="PATH", help="write a row for each step; - is standard output")
    parser.add_argument("--spikes", metavar="PATH", help="write a row for each spike; - is standard output")
    parser.add_argument("--save", metavar="PATH", help="save the final state as a .net file")
    _measuring(parser)


def _measuring(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--measure",
        metavar="KIND[:NAME]",
        action="append",
        default=[],
        help="such as eaten, distance:gouda, rate:cells, error:product, accuracy, final:a or mean:a; repeatable",
    )
    _shared(parser, "--workers")


def _sweep(parser: ArgumentParser) -> None:
    parser.epilog = "What is not given here comes from the sweep that is saved in the file."
    _shared(parser, "file")
    parser.add_argument(
        "--vary",
        metavar="NAME=VALUES",
        type=_setting,
        action="append",
        help='as in cells.size=10,20,50 or "a->b=0 to 1 by 0.25"; repeatable',
    )
    parser.add_argument(
        "--set", metavar="NAME=VALUE", type=_setting, action="append", default=[], help="change something first"
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", metavar="N", type=_whole, help="how many steps each run lasts")
    length.add_argument("--seconds", metavar="T", type=float, help="how long each run lasts, in simulated time")
    parser.add_argument("--seeds", metavar="N", type=int, help="how many seeds to run each combination with")
    parser.add_argument(
        "--random",
        choices=("start", "tuning", "wiring", "none"),
        type=str.lower,
        action="append",
        help="what each seed draws again, besides noise; repeatable",
    )
    _measuring(parser)
    _shared(parser, "--scheduler")
    parser.add_argument("--csv", metavar="PATH", help="write a row for each run; - is standard output")
    parser.add_argument("--plot", metavar="OUT", help="draw the first measure as a .png or .svg file")
    parser.add_argument("--save", metavar="PATH", help="save the network with the results, to browse in the window")


def _evolve(parser: ArgumentParser) -> None:
    parser.epilog = "What is not given here comes from the settings that are saved in the file."
    _shared(parser, "file")
    parser.add_argument("--fitness", metavar="FORMULA", help='a measure or a formula, as in "eaten - 0.01 * distance"')
    parser.add_argument(
        "--vary",
        metavar="NAME[=RANGE]",
        action="append",
        help='as in links or "a.rule.decay=0 to 1"; repeatable (default: all weights and biases)',
    )
    parser.add_argument("--evaluations", metavar="N", type=_whole, help="how many networks to try")
    parser.add_argument("--goal", metavar="FITNESS", type=float, help="stop once this is reached")
    parser.add_argument("--grow", action=BooleanOptionalAction, help="also add neurons and links")
    parser.add_argument("--creature", metavar="NAME", help="evolve only this creature's brain")
    parser.add_argument("--steps", metavar="N", type=_whole, help="how many steps a run lasts at most")
    parser.add_argument("--starts", metavar="N", type=_whole, help="how many runs judge each network")
    _shared(parser, "--seed")
    parser.add_argument("--continue", dest="resume", action="store_true", help="carry on from the saved generations")
    parser.add_argument("--workers", metavar="N", type=int, help="how many processes to use (default: all that help)")
    _shared(parser, "--scheduler")
    parser.add_argument("--plot", metavar="OUT", help="draw best and mean fitness as a .png or .svg file")
    parser.add_argument("--save", metavar="PATH", help="save the best network, with its generations, as a .net file")
    _shared(parser, "--json")


def _train(parser: ArgumentParser) -> None:
    _shared(parser, "file")
    parser.add_argument("--steps", metavar="N", type=_whole, help="how many batches to learn from; 0 only scores it")
    _shared(parser, "--seed")
    parser.add_argument("--recipe", choices=("usual", "reference"), type=str.lower, help="replace the file's recipe")
    parser.add_argument("--table", metavar="TABLE", help="learn from this CSV, text or .xlsx file instead")
    parser.add_argument("--trial", metavar="COLUMN", help="the table holds sequences, and this column names the trial")
    parser.add_argument("--images", metavar="FOLDER", help="learn from pictures, with a subfolder for each class")
    parser.add_argument("--text", metavar="TEXT", help="learn to predict the next word of this text file")
    parser.add_argument("--letters", action="store_true", help="with --text, predict the next letter instead")
    parser.add_argument("--kind", metavar="LAYER", help="the hidden layer, if a network is built: lstm, leaky, …")
    parser.add_argument("--units", metavar="N", type=_whole, help="the size of that layer")
    parser.add_argument("--epochs", metavar="N", type=_whole, help="go through all the examples so many times")
    parser.add_argument("--patience", metavar="N", type=_whole, help="stop early after so many checks without gain")
    columns: dict[str, Any] = {"metavar": "COLUMN", "action": "extend", "nargs": "+", "default": []}
    parser.add_argument("--target", **columns, help="what to predict: a heading, or a position from 0")
    parser.add_argument("--ignore", **columns, help="leave these columns out")
    parser.add_argument("--save", metavar="PATH", help="save the trained network as a .net file")
    _shared(parser, "--json")


def _mark(parser: ArgumentParser) -> None:
    parser.add_argument("lab", metavar="LAB", help="the lecturer's copy, or the name of a bundled lab")
    parser.add_argument("handins", metavar="HANDIN", nargs="+", help="a .net file, or a folder or zip file of them")
    parser.add_argument("--csv", metavar="PATH", help="write a row for each student; - is standard output")
    _shared(parser, "--workers")


def _project(parser: ArgumentParser) -> None:
    parser.add_argument("points", metavar="POINTS.csv", help="a row of numbers for each point")
    parser.add_argument("--csv", metavar="PATH", help="write x and y for each point; - is standard output")


def _render(parser: ArgumentParser) -> None:
    _shared(parser, "file")
    parser.add_argument(
        "picture", metavar="OUT", help="a picture (.png, .svg), film (.webp, .gif, .mp4) or page (.html)"
    )
    parser.add_argument(
        "--panel",
        choices=("network", "world", "gauge", "plots"),
        type=str.lower,
        help="what to draw (default: for a picture the network, or a world that is alone; else all that is in use)",
    )
    parser.add_argument(
        "--steps", metavar="N", type=_whole, help="how many steps a film shows, or run before a picture"
    )
    parser.add_argument(
        "--frames", metavar="N", type=_whole, help="how many pictures a film has at most (default: 150)"
    )
    parser.add_argument("--frame-rate", metavar="N", type=_whole, help="how many play in a second (default: 25)")
    parser.add_argument("--width", metavar="PX", type=_whole, help="of each panel")
    parser.add_argument("--height", metavar="PX", type=_whole, help="of each panel")
    parser.add_argument("--text-size", metavar="PERCENT", type=float, help="of text and lines (default: 100)")
    parser.add_argument("--background", choices=("light", "dark", "transparent"), type=str.lower)
    parser.add_argument("--title", metavar="TEXT", help="written above a picture")


def _whole(text: str) -> int:
    """Also as 1e6."""
    with suppress(ValueError):
        if (number := float(text)).is_integer():
            return int(number)
    raise ArgumentTypeError(f"should be a whole number, not {text!r}")


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name.strip() and equals):
        hint = '; put a link in quotes, as in "a->b=0.5"' if text.endswith("-") else ""
        raise ArgumentTypeError(f"should be NAME=VALUE, not {text!r}{hint}")
    return name, value


_OPTIONS = {
    "info": _info,
    "run": _run,
    "sweep": _sweep,
    "evolve": _evolve,
    "train": _train,
    "mark": _mark,
    "project": _project,
    "render": _render,
}
