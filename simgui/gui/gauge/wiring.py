"""Joins the gauge to the other parts of the window."""

from typing import TYPE_CHECKING

from simgui.gui.gauge.commands import context_menu

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window


def install(window: Window) -> None:
    panel = window.gauge

    def preview() -> None:
        dots, row, about = window.sim.gauge.dots, panel.pointed, panel.about
        if row is None or not len(dots.neurons):
            window.canvas.preview()
        else:
            window.canvas.preview(dots.neurons, dots.states[row])
        window.world.show_ghost((about["x"], about["y"], about["heading"]) if about else None)

    def go_to(row: int) -> None:
        dots = window.sim.gauge.dots

        def go() -> None:
            if window.sim.gauge.dots is dots:
                rewound = window.sim.gauge.go_to(row)
                news = f"Went to step {window.sim.steps:,}." if rewound else "Put the network in that state."
                window.session.say(f"{news} Undo goes back.")

        window.halt()
        window.player.when_ready(go)

    panel.pointed_changed.connect(preview)
    panel.going.connect(go_to)
    panel.menu_wanted.connect(lambda at: window.menus.pop_up(context_menu(window), at))
    panel.renaming.connect(window.registry["rename-region"].trigger)
