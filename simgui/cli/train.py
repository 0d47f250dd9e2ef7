"""`simgui train`"""

import json
import time
from argparse import Namespace

from simgui.cli.files import require_saveable, tell_report
from simgui.cli.terminal import printable, progress, tell_cautions
from simgui.errors import Diverged, InvalidValue
from simgui.formats.sheets import read_dataset
from simgui.simulation import Simulation, load
from simgui.training import Trainer, build_network, evaluate
from simgui.training.data import task_group
from simgui.training.evaluation import TRIALS
from simgui.training.tables import use_dataset, with_roles
from simgui.wording import counted


def execute(options: Namespace) -> None:
    sim = load(options.file)
    require_saveable(options.save, sim, options.file, options.table)
    tell_report(options.file, sim.files.report)
    if options.seed is not None:
        sim.seed = options.seed
    _choose_table(sim, options)
    tell_cautions(sim.cautions)
    steps, seconds, problem = 0, 0.0, ""
    if options.steps != 0:
        trainer = Trainer(sim, options.recipe, **({} if options.steps is None else {"steps": options.steps}))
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
    data = sim.model.training.dataset() if score.ideal is None else None
    if not options.json:
        print(printable(f"After {counted(steps, 'step')} in {seconds:.2f} s: {score}."))
        if data:
            print(printable(str(data)))
        return
    facts = {name: getattr(score, name) for name in ("accuracy", "ideal", "error", "trials", "on", "answers")}
    facts["confusion"] = None if score.confusion is None else score.confusion.tolist()
    if curve := score.psychometric:
        facts["psychometric"] = {name: getattr(curve, name).tolist() for name in ("evidence", "network", "ideal")}
    if data:
        facts["columns"] = [{"name": each.name, "type": each.type, "role": each.role} for each in data.columns]
        facts |= {"left_out": data.left_out, "notes": data.notes}
    print(json.dumps(facts | {"steps": steps, "seconds": round(seconds, 3), "seed": sim.seed}, indent=2))


def _choose_table(sim: Simulation, options: Namespace) -> None:
    if not (options.table or options.target or options.ignore):
        return
    settings, target = sim.model.training, options.target or None
    if task_group(sim) is not None:
        raise InvalidValue("--table", "does not apply: this network learns from a task")
    if options.table:
        data = read_dataset(options.table)
        if not target and settings.targets > 1 and not (settings.table and settings.table.source):
            target = data.having("input")[-settings.targets :]
    elif settings.table:
        data = settings.dataset()
        for place in data.having("target") if target else ():
            data = data.with_role(place, "input")
    else:
        raise InvalidValue("--table", "is needed, since this file has no table")
    headings = {column.name for column in data.columns}
    ignore = [key for each in options.ignore for key in ([each] if each in headings else each.split(","))]
    use_dataset(sim, with_roles(sim, data, target, ignore))
    if not sim.link_count:
        build_network(sim)
