"""`simgui train`"""

import json
import time
from argparse import Namespace

from simgui.cli.files import require_saveable, tell_report
from simgui.cli.terminal import printable, progress, tell_cautions
from simgui.errors import Diverged, InvalidValue
from simgui.simulation import load
from simgui.training import Trainer, evaluate, use_table
from simgui.training.evaluation import TRIALS
from simgui.wording import counted


def execute(options: Namespace) -> None:
    sim = load(options.file)
    require_saveable(options.save, sim, options.file, options.table)
    tell_report(options.file, sim.files.report)
    if options.seed is not None:
        sim.seed = options.seed
    if options.table:
        use_table(sim, options.table, sim.training.targets if sim.training.targets > 1 else None)
    tell_cautions(sim.cautions)
    steps, seconds, problem = 0, 0.0, ""
    if options.steps != 0:
        trainer = Trainer(sim, options.recipe, **({} if options.steps is None else {"steps": options.steps}))
        if options.table and trainer.data.task:
            raise InvalidValue("--table", "does not apply: this network learns from a task")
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
    if not options.json:
        print(printable(f"After {counted(steps, 'step')} in {seconds:.2f} s: {score}."))
        return
    facts = {name: getattr(score, name) for name in ("accuracy", "ideal", "error", "trials", "on", "answers")}
    facts["confusion"] = None if score.confusion is None else score.confusion.tolist()
    if curve := score.psychometric:
        facts["psychometric"] = {name: getattr(curve, name).tolist() for name in ("evidence", "network", "ideal")}
    print(json.dumps(facts | {"steps": steps, "seconds": round(seconds, 3), "seed": sim.seed}, indent=2))
