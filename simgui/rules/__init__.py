"""Rules for neurons, learning and groups. Each is one declaration: its parameters beside its arithmetic."""

# Menus list rules in the order in which they are declared, so these imports are not sorted.
# ruff: noqa: F401, F403, I001
from simgui.rules.base import LearningRule, NeuronRule, RateRule
from simgui.rules.rate import Binary, Linear, Sigmoid, Threshold
from simgui.rules.classroom import *
from simgui.rules.spiking import SpikingRule
from simgui.rules.integrate_and_fire import LIF, AdEx, Izhikevich
from simgui.rules.encoders import BernoulliEncoder, Encoder, LatencyEncoder, PoissonEncoder, RegularEncoder
from simgui.rules.hebbian import AntiHebbian, Hebbian
from simgui.rules.stdp import STDP
from simgui.rules.roles import Population, Role
from simgui.rules.stimuli import Constant, Expression, Noise, Piecewise, Pulses, Sine, Stimulus, Table
from simgui.rules.distributions import Distribution, Normal, Same, Uniform
from simgui.rules.layers import *
