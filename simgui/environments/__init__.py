"""What a network senses and acts in. The smell world is one environment; `CompiledEnvironment` makes others."""

# ruff: noqa: F401
from simgui.environments.bandit import Bandit
from simgui.environments.compiled import CompiledEnvironment, chosen
from simgui.environments.grid import Grid
from simgui.environments.hosted.environment import Gymnasium
from simgui.environments.pole import Pole
from simgui.environments.smell.environment import SmellWorld
from simgui.model.environment import Environment
