"""Offers the work that was left unsaved when the program was killed."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from simgui.gui.shell.files import new_simulation
from simgui.gui.shell.recovery import RecoveryCopy, abandoned
from simgui.gui.widgets import ask, message_box

if TYPE_CHECKING:
    from simgui.gui.shell.window import Window

_CHOICES = {"Open": "&Recover", "Discard": "Delete It", "Cancel": "Not Now"}


def offer_recovery(window: Window) -> bool:
    """Asks about each copy in turn. Returns whether there was any."""
    slots = abandoned()
    for slot in slots:
        answer = ask(_question(window, slot), _CHOICES)
        failure = "The recovery copy could not be read. It has been kept."
        if answer == "Discard":
            slot.discard()
        elif answer != "Open" or not window.files.attempt(failure, partial(_recover, window, slot)):
            slot.release()
    return bool(slots)


def _question(window: Window, slot: RecoveryCopy) -> QMessageBox:
    origin = slot.origin
    detail = f"A copy was kept on {slot.time.day} {slot.time:%B at %H:%M}."
    if origin.path:
        detail += f" {origin.path} is as it was last saved, and recovering does not change it."
    return message_box(window, f"simgui ended before “{origin.title}” was saved.", detail)


def _recover(window: Window, slot: RecoveryCopy) -> None:
    sim = window.files.wait_for(f"Recovering “{slot.origin.title}”…", slot.read)
    if window.sim.files.modified or window.sim.files.path or window.sim.files.imported:
        window = window.showing(new_simulation())
    window.files.show(sim)
    window.files.autosave.take_over(slot)
    window.asks_before_closing = True  # no script holds this simulation
    window.session.say("Recovered. Save to keep it.")
