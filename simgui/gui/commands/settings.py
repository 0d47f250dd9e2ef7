"""Actions that switch one setting, or open a form of several."""

from typing import TYPE_CHECKING, Any

from simgui.gui.forms import FormDialog
from simgui.gui.shell.actions import Action

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def switch(id_: str, title: str, path: str, menu: str, icon: str = "", **more: Any) -> Action:
    """`path` leads from the simulation to a field that is true or false, as "gauge.on" does."""
    owner, field = path.split(".")

    def on(window: Window) -> bool:
        return getattr(window.sim, owner).get(field)

    return Action(id_, title, lambda w: getattr(w.sim, owner).set(**{field: not on(w)}), menu, icon, checked=on, **more)


def settings_form(id_: str, title: str, owner: str, menu: str) -> Action:
    """`owner` is the attribute of the simulation that holds them."""

    def run(window: Window) -> None:
        FormDialog(window, window.session, title, getattr(window.sim, owner)).show()

    return Action(id_, f"{title}…", run, f"|{menu}", "tune-variant")
