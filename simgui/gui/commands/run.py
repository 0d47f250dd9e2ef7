"""The Run menu."""

from typing import TYPE_CHECKING, Any

from simgui.editing.clock import counts_seconds
from simgui.gui.commands.settings import settings_form
from simgui.gui.forms import Draft, FormDialog
from simgui.gui.shell.actions import Action
from simgui.simulation import Simulation
from simgui.spec import Spec, param

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

MODES = {
    "none": ("None", "close", "Inputs sense nothing, and outputs move nothing."),
    "world-to-network": ("World to Network", "arrow-left-thick", "Inputs sense the world, and outputs move nothing."),
    "network-to-world": ("Network to World", "arrow-right-thick", "Outputs act in the world; inputs sense nothing."),
    "both": ("Both Ways", "arrow-left-right-bold", "Inputs sense the world, and outputs act in it."),
}


class _Count(Spec):
    steps: int = param(100, "How many steps to run, as fast as they go.", ge=1, le=10**12)


class _Duration(_Count):
    seconds: float = param(0.1, "The same, as simulated time.", gt=0)


class _Timed(Draft):
    """Steps and seconds follow each other."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(_Duration())
        self._sim = sim
        self.set(steps=sim.steps_in(1) or 1)

    def set(self, **changes: Any) -> None:
        asked = self.spec.replace(**changes)
        steps = max(self._sim.steps_in(asked.seconds), 1) if "seconds" in changes else asked.steps
        super().set(steps=steps, seconds=steps * self._sim.dt)


def _run_steps(window: Window) -> None:
    draft = _Timed(window.sim) if counts_seconds(window.sim.model) else Draft(_Count())
    FormDialog(window, window.session, "Run Steps", draft, "Run", lambda count: window.player.run(count.steps)).open()


def _reset(window: Window) -> None:
    window.session.interrupted.emit()
    window.sim.reset()


def _next_mode(window: Window) -> None:
    modes = list(MODES)
    window.sim.mode = modes[(modes.index(window.sim.mode) + 1) % len(modes)]
    title, _, meaning = MODES[window.sim.mode]
    window.session.say(f"Interaction: {title}. {meaning}")


def _mode(mode: str) -> Action:
    title, _, tip = MODES[mode]
    return Action(
        f"mode-{mode}",
        f"Interaction: {title}",
        lambda w: w.sim.settings.set(mode=mode),
        "|Run" if mode == "none" else "Run",
        checked=lambda w: w.sim.mode == mode,
        one_of="mode",
        tip=tip,
    )


ACTIONS = [
    Action(
        "play",
        "Play",
        lambda w: w.player.stop() if w.player.running else w.player.play(),
        "Run",
        keys=["Space", "F5"],
        checked=lambda w: w.player.running,
    ),
    Action("step", "Step", lambda w: w.player.step(), "Run", "step-forward", [".", "F6"]),
    Action(
        "step-back", "Step Back", lambda w: w.player.rewind(w.sim.steps - 1), "Run", "step-backward", [",", "Shift+F6"]
    ),
    Action("go-to-start", "Rewind to the Earliest Step", lambda w: w.player.rewind(0), "Run", "skip-backward"),
    Action("go-to-end", "Go to the Latest Step", lambda w: w.player.rewind(w.sim.timeline.end), "Run", "skip-forward"),
    Action("run-steps", "Run Steps…", _run_steps, "Run", "fast-forward", ["Ctrl+R"]),
    Action(
        "reset",
        "Reset",
        _reset,
        "Run",
        "restore",
        ["Ctrl+Shift+R"],
        tip="Returns activations, world and clock to the start. Learned weights stay.",
    ),
    *map(_mode, MODES),
    Action("next-mode", "Next Interaction Mode", _next_mode, keys=["M"]),
    settings_form("run-settings", "Run Settings", "settings", "Run"),
]
