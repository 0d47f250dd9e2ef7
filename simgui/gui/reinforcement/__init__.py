"""Running episodes, rewarding by hand, and value and policy over the world."""

from typing import TYPE_CHECKING

from simgui.gui.forms import Draft, FormDialog
from simgui.gui.reinforcement.overlay import ValueOverlay
from simgui.gui.shell.actions import Action
from simgui.model import Model
from simgui.reinforcement.episodes import MAX_EPISODES, EpisodeRun
from simgui.reinforcement.maps import SHOWN, has_values
from simgui.spec import Spec, param
from simgui.wording import counted
lazy from simgui.reinforcement.plots import LearningCurve  # or its kind would come first in the Plot menu

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_MENU = "World/Reward"
_LAST_FEW = 100
_SHAPING = "reward as Reward", "punish as Punish"


class _Episodes(Spec):
    episodes: int = param(1000, "How many episodes to run, as fast as they go.", ge=1, le=MAX_EPISODES)
    curve: bool = param(True, "Open a plot of each episode's reward, unless there is one.", title="Learning curve")


def install(window: Window) -> ValueOverlay:
    def tools() -> tuple[str, ...]:
        if not learns_from_reward(window.sim.model):
            return ()
        return ("run-episodes as Episodes",) if window.sim.environment.episodic else _SHAPING

    window.world.further_tools.append(tools)
    window.world.tools_changed.emit()
    return ValueOverlay(window.world)


def learns_from_reward(model: Model) -> bool:
    tables = model.links, model.projections
    return any(rule and rule.modulated for table in tables for rule in table.different("learning"))


def _ask_episodes(window: Window) -> None:
    def start(asked: _Episodes) -> None:
        sim = window.sim
        run = EpisodeRun(sim, asked.episodes)
        if asked.curve and not any(isinstance(plot.spec, LearningCurve) for plot in sim.plots):
            sim.plots.add(LearningCurve(), sim.episode)

        def advance(steps: int) -> bool:
            run.advance(steps)
            if run.done and len(last := run.returns[-_LAST_FEW:]):
                mean = f"The last {len(last):,} earned {last.mean():.4g} on average."
                window.session.say(f"Ran {counted(run.count, 'episode')}. {mean}")
            return run.done

        window.player.pursue(advance)

    FormDialog(window, window.session, "Run Episodes", Draft(_Episodes()), "Run", start).open()


def _shaping(id_: str, amount: float, icon: str, keys: list[str]) -> Action:
    def run(window: Window) -> None:
        window.sim.reward(amount)
        heard = "" if learns_from_reward(window.sim.model) else " No link learns from reward yet."
        window.session.say(f"{id_.capitalize()}ed at step {window.sim.steps:,}.{heard}")

    def offered(window: Window) -> bool:
        return window.sim.episode in window.session.selection

    tip = f"Adds {amount:+g} to the reward that the network senses next.".replace("-", "−")
    menu = f"|{_MENU}" if amount > 0 else _MENU
    return Action(id_, id_.capitalize(), run, menu, icon, keys, tip=tip, offered=offered)


def _showing(what: str, icon: str) -> Action:
    def shown(window: Window) -> bool:
        return getattr(window.sim.model[SHOWN], what)

    def run(window: Window) -> None:
        changed = window.sim.model[SHOWN].replace(**{what: not shown(window)})
        window.sim.history.apply(f"{'Hide' if shown(window) else 'Show'} {what}", SHOWN.assign(changed))

    return Action(
        f"show-{what}",
        f"Show {what.capitalize()}",
        run,
        _MENU,
        icon,
        enabled=lambda w: has_values(w.sim.model),
        checked=shown,
        tip=SHOWN.default.field(what).description or "",
    )


def actions() -> list[Action]:
    return [
        Action(
            "run-episodes",
            "Run Episodes…",
            _ask_episodes,
            "Run",
            "repeat",
            enabled=lambda w: w.sim.environment.episodic,
            tip="Runs whole episodes as fast as they go, and plots what each earns.",
        ),
        _shaping("reward", 1.0, "thumb-up-outline", ["+", "="]),
        _shaping("punish", -1.0, "thumb-down-outline", ["-"]),
        _showing("values", "gradient-horizontal"),
        _showing("policy", "arrow-decision-outline"),
    ]
