"""`simgui train`"""

import json
import time
from argparse import Namespace
from pathlib import Path

from simgui.cli.files import require_saveable, tell_report
from simgui.cli.terminal import printable, progress, tell_cautions
from simgui.errors import Diverged, InvalidValue
from simgui.formats.sheets import read_dataset
from simgui.simulation import Simulation, load
from simgui.training import Trainer, build_network, evaluate, use_images, use_sequences, use_text
from simgui.training.data import task_group
from simgui.training.evaluation import TRIALS
from simgui.training.tables import use_dataset, with_roles
from simgui.training_data.parts import TRAINING
from simgui.training_data.samples import Images
from simgui.wording import counted


def execute(options: Namespace) -> None:
    sim = load(options.file)
    require_saveable(options.save, sim, options.file, options.table, options.text)
    tell_report(options.file, sim.files.report)
    if options.seed is not None:
        sim.seed = options.seed
    if options.steps is not None and options.epochs is not None:
        raise InvalidValue("--epochs", "cannot be given together with --steps")
    if _choose_examples(sim, options) and not sim.link_count:
        build_network(sim, kind=options.kind, units=options.units)
    elif options.kind or options.units:
        raise InvalidValue("--kind", "and --units apply only where new examples are given to a file with no network")
    tell_cautions(sim.cautions)
    steps, seconds, problem = 0, 0.0, ""
    if 0 not in (options.steps, options.epochs):
        changes = {name: getattr(options, name) for name in ("steps", "epochs", "patience")}
        trainer = Trainer(sim, options.recipe, **{name: value for name, value in changes.items() if value is not None})
        started = time.perf_counter()
        with progress("Training", trainer.recipe.steps) as show:
            trainer.run(show)
        trainer.apply(sim)
        steps, seconds, problem = trainer.step, time.perf_counter() - started, trainer.diverged
    if options.save:
        sim.save(options.save)
    if problem:
        raise Diverged(problem)
    with progress("Testing", TRIALS) as show:
        score = evaluate(sim, TRIALS, show)
    data = sim.model[TRAINING].dataset() if score.ideal is None and sim.model[TRAINING].table else None
    if not options.json:
        print(printable(f"After {counted(steps, 'step')} in {seconds:.2f} s: {score}."))
        if score.ideal is None:
            print(printable(str(data or sim.model[TRAINING].samples)))
        return
    facts = {
        name: getattr(score, name) for name in ("accuracy", "ideal", "error", "trials", "on", "answers", "perplexity")
    }
    if score.earlier:
        facts["earlier"] = {name: getattr(score.earlier, name) for name in ("accuracy", "error", "trials", "on")}
    facts["confusion"] = None if score.confusion is None else score.confusion.tolist()
    if curve := score.psychometric:
        facts["psychometric"] = {name: getattr(curve, name).tolist() for name in ("evidence", "network", "ideal")}
    if data:
        facts["columns"] = [{"name": each.name, "type": each.type, "role": each.role} for each in data.columns]
        facts |= {"left_out": data.left_out, "notes": data.notes}
    print(json.dumps(facts | {"steps": steps, "seconds": round(seconds, 3), "seed": sim.seed}, indent=2))


def _choose_examples(sim: Simulation, options: Namespace) -> bool:
    """Returns whether the options name any."""
    from_table = bool(options.table or options.target or options.ignore or options.trial)
    given = [
        flag for flag, on in (("--table", from_table), ("--images", options.images), ("--text", options.text)) if on
    ]
    if len(given) > 1:
        raise InvalidValue(given[1], f"cannot be given together with {given[0]} or its columns")
    if options.letters and not options.text:
        raise InvalidValue("--letters", "applies only to --text")
    if given and task_group(sim) is not None:
        raise InvalidValue(given[0], "does not apply: this network learns from a task")
    old = sim.model[TRAINING].samples
    if options.images:
        fitting = isinstance(old, Images) and sim.link_count  # then new pictures take the shape of the old
        use_images(
            sim, options.images, size=old.shape[:2] if fitting else None, colour=bool(fitting and old.shape[2] > 1)
        )
    elif options.text:
        use_text(sim, Path(options.text), by="letter" if options.letters else getattr(old, "by", "word"))
    elif from_table:
        _choose_table(sim, options)
    return bool(given)


def _choose_table(sim: Simulation, options: Namespace) -> None:
    settings, target = sim.model[TRAINING], options.target or None
    if not (options.table or settings.table):
        raise InvalidValue("--table", "is needed, since this file has no table")
    data = read_dataset(options.table) if options.table else settings.dataset()
    headings = {column.name for column in data.columns}
    ignore = [key for each in options.ignore for key in ([each] if each in headings else each.split(","))]
    if options.trial:
        use_sequences(sim, data, trial=options.trial, target=target, ignore=ignore)
        return
    if options.table and not target and settings.targets > 1 and not (settings.table and settings.table.source):
        target = data.having("input")[-settings.targets :]
    for place in data.having("target") if target else ():
        data = data.with_role(place, "input")
    use_dataset(sim, with_roles(sim, data, target, ignore))
