"""Integration methods. Each takes the rate of each variable and a step `h`, and gives the variables after that step."""

from collections.abc import Callable

from simgui.equations.methods.euler import euler
from simgui.equations.methods.exact import exact
from simgui.equations.methods.exponential_euler import exponential_euler
from simgui.equations.methods.heun import heun
from simgui.equations.methods.rk2 import rk2
from simgui.equations.methods.rk4 import rk4
from simgui.equations.terms import Term, Terms

METHODS: dict[str, Callable[[Terms, Term], Terms]] = {
    method.__name__: method for method in (exact, exponential_euler, euler, heun, rk2, rk4)
}
"""Those with a fixed step. They raise `InvalidValue` for equations that they cannot integrate."""
SYNONYMS = {"linear": "exact", "euler_maruyama": "euler", "midpoint": "rk2"}
LONGEST_STEP = {"exponential_euler": 2.5, "euler": 0.5, "heun": 1.0, "rk2": 1.0, "rk4": 1.5}
"""As a multiple of the model's fastest time constant. Beyond it a method is inaccurate, and soon unstable."""
