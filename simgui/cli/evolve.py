"""`simgui evolve`"""

import json
import math
import time
from argparse import Namespace

from simgui.cli.files import require_picture, require_saveable, tell_report
from simgui.cli.terminal import printable, progress, tell_cautions
from simgui.errors import InvalidValue
from simgui.experiments.evolution import Evolution, settings_of
from simgui.simulation import Simulation, load
lazy from simgui.gui.portraits import save_chart

_FIXED_ONCE_BEGUN = ("fitness", "grow", "creature", "steps", "starts")


def execute(options: Namespace) -> None:
    require_picture(options.plot, options.file)
    sim = load(options.file)
    require_saveable(options.save, sim, options.file, options.plot)
    tell_report(options.file, sim.files.report)
    evolution = _resumed(sim, options) if options.resume else _begun(sim, options)
    before, began = evolution.evaluations, time.perf_counter()
    more = options.evaluations if options.resume else None
    try:
        with progress("Evolving", evolution.planned(more)) as show:
            where = {"workers": options.workers, "scheduler": options.scheduler}
            evolution.run(more, **where, progress=lambda done: show(done - before))
    finally:  # also after an interruption
        if evolution.generations:
            evolution.keep_in(sim)
            if options.save is not None:
                sim.save(options.save)
    tell_cautions(evolution.cautions)
    seconds = round(time.perf_counter() - began, 3)
    print(json.dumps(_facts(evolution, sim, seconds), indent=2) if options.json else printable(repr(evolution)))
    if options.plot is not None:
        save_chart(evolution.chart(), options.plot)


def _begun(sim: Simulation, options: Namespace) -> Evolution:
    given = vars(options)
    changes = {name: given[name] for name in (*_FIXED_ONCE_BEGUN, "evaluations", "goal") if given[name] is not None}
    if options.vary:
        parts = (text.partition("=") for text in options.vary)
        changes["parameters"] = [{"path": path.strip(), "values": values} for path, _, values in parts]
    if options.seed is not None:
        sim.seed = options.seed
    settings_of(sim).set(**changes)
    return Evolution(sim, settings_of(sim).spec)


def _resumed(sim: Simulation, options: Namespace) -> Evolution:
    for name in (*_FIXED_ONCE_BEGUN, "vary", "seed"):
        if getattr(options, name) is not None:
            raise InvalidValue(f"--{name}", "cannot change with --continue; leave that out to begin from this network")
    if (evolution := Evolution.kept_in(sim)) is None:
        raise InvalidValue("--continue", "needs a file that was saved after evolving")
    if options.goal is not None:
        evolution.aim_at(options.goal)
    return evolution


def _facts(evolution: Evolution, sim: Simulation, seconds: float) -> dict[str, object]:
    score, curves = evolution.score, {"best": evolution.best, "mean": evolution.mean}
    return {
        "fitness": score and score.mean,
        "error": score and score.error,
        "fresh_starts": score and score.starts,
        "solved": None if evolution.settings.goal is None else evolution.solved,
        "evaluations": evolution.evaluations,
        "generations": evolution.generations,
        "neurons": len(sim.model.neuron_ids),
        "links": sim.link_count,
        "seconds": seconds,
        "seed": sim.seed,
        "cautions": evolution.cautions,
        **{name: [each if math.isfinite(each) else None for each in curve.tolist()] for name, curve in curves.items()},
    }
