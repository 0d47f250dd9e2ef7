"""Parts of the window that plug into it. Each gives `actions()`, and `install(window)` for its panels and state."""

from simgui.gui import (
    classroom,
    console,
    ensembles,
    equations,
    evolution,
    inside,
    labs,
    plots,
    reinforcement,
    sweeps,
    training,
)
from simgui.gui.films import feature as films

FEATURES = {
    "classroom": classroom,
    "ensembles": ensembles,
    "equations": equations,
    "plots": plots,
    "training": training,
    "inside": inside,
    "sweeps": sweeps,
    "evolution": evolution,
    "reinforcement": reinforcement,
    "labs": labs,
    "films": films,
    "console": console,
}
